// Package transcript reads the turns of a conversation from what a client wrote of it.
//
// Where a transcript names a message's origin, that decides whose words they are. Otherwise a client's part is known by its form:
// sections above a "My request" heading, and tags such as <task-notification> or <a-b id="1">. Other tags are the user's. A plan that
// a client hands to a new conversation is the agent's.
//
// A turn also has the agent's plan in its last state, a closing summary, a skill that the user calls, and a message typed during the
// turn. In Claude Code it has what the user says in refusing a tool or answering a question, and in Gemini and Kimi what they say
// against a plan. Cursor's turns have the file's time unless they have their own.
package transcript

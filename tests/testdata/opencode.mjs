// Plays OpenCode's part against the plugin that argv names, and prints what came of it.
import { pathToFileURL } from "node:url";

/** @type {typeof import("../../internal/install/opencode.js")} */
const { Memorize } = await import(pathToFileURL(process.argv[2]).href);

const messages = [
  { info: { role: "user", summary: {} }, parts: [{ type: "text", text: "Why is it slow?" }, { type: "text", text: "injected", synthetic: true }] },
  { info: { role: "assistant" }, parts: [{ type: "tool" }, { type: "text", text: "An index was missing. ".repeat(6) }] },
  { info: { role: "assistant", summary: true }, parts: [{ type: "text", text: "A compaction's summary. ".repeat(6) }] },
];
const hooks = await Memorize({
  directory: process.cwd(),
  client: { session: { get: async ({ path }) => ({ data: { parentID: path.id === "child" ? "main" : undefined } }), messages: async () => ({ data: messages }) } },
});

let turn = 0;

/** @param {string} sessionID */
async function prompt(sessionID) {
  const parts = [{ id: "prt_1", type: "text", text: "hello" }];
  await hooks["chat.message"]({ sessionID }, { message: { id: `msg_${turn++}` }, parts });
  return parts;
}

const injected = (await prompt("main"))[1];
const again = (await prompt("main")).length;
const subagent = (await prompt("child")).length;
await hooks["tool.execute.before"]({ tool: "write", sessionID: "main" }, { args: { filePath: "ok.md" } });
const denied = await hooks["tool.execute.before"]({ tool: "write", sessionID: "main" }, { args: { filePath: "MEMORY.md" } }).catch((error) => error.message);
const failed = { output: "pnpm: command not found", metadata: { exit: 127 } };
await hooks["tool.execute.after"]({ tool: "bash", sessionID: "main", args: { command: "pnpm test" } }, failed);
await hooks.event({ event: { type: "session.compacted", properties: { sessionID: "main" } } });
const afterCompaction = (await prompt("main"))[1].text;
for (const sessionID of ["main", "child"]) void hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
await hooks.dispose();
console.log(JSON.stringify({ injected, again, subagent, denied, failed, afterCompaction }));
process.exit();

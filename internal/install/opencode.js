// Written by `memorize install`. It turns OpenCode's events into calls of `memorize hook opencode`.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** @type {{command: string[], jobs: string[]}} */
const installed = {"command":["memorize","hook","opencode"],"jobs":["recall","tools","capture","guard"]};

const writeTools = ["write", "edit", "multiedit", "patch", "apply_patch"];

/**
 * @typedef {{id?: string, type: string, text?: string, synthetic?: boolean, sessionID?: string, messageID?: string,
 *   files?: string[], tool?: string, state?: {status: string, input?: {filePath?: string}}}} Part
 * @typedef {{info: {id?: string, role: string, summary?: unknown, time?: {created: number}}, parts: Part[]}} Message
 * @typedef {{path: {id: string}}} Session
 * @typedef {{parentID?: string, title?: string, revert?: {messageID: string}, permission?: {permission: string, action: string}[]}} Info
 * @typedef {{output: string, metadata?: {exit?: number}}} Result
 * @typedef {{decision?: string, reason?: string, systemMessage?: string, hookSpecificOutput?: {additionalContext?: string}}} Reply
 * @typedef {{
 *   session: {get(s: Session): Promise<{data?: Info}>, messages(s: Session): Promise<{data?: Message[]}>},
 *   tui?: {showToast(toast: {body: {message: string, variant: string}}): Promise<unknown>},
 * }} Client
 */

/** @param {Part[]} parts */
const spoken = (parts) => parts.filter((p) => p.type === "text" && !p.synthetic).map((p) => p.text).join("\n");

/** @param {Part} part */
function changed(part) {
  if (part.type === "patch") return part.files ?? [];
  const wrote = writeTools.includes(part.tool ?? "") && part.state?.status === "completed";
  return wrote ? [part.state?.input?.filePath ?? ""] : [];
}

/**
 * The arguments of a call that wrote Markdown, which may be a plan.
 * @param {Part} part
 */
function markdownEdit({ tool, state }) {
  const wrote = writeTools.includes(tool ?? "") && state?.status === "completed";
  return wrote && /plans[\\/].*\.md/.test(JSON.stringify(state.input ?? {})) ? [state.input] : [];
}

/** @param {{client: Client, directory: string}} context */
export const Memorize = async ({ client, directory }) => {
  const [binary, ...args] = installed.command;
  const copy = join(homedir(), ".memorize-mcp", "bin", binary + (process.platform === "win32" ? ".exe" : ""));

  /**
   * Whatever goes wrong, a missing binary included, is an empty reply.
   * @type {(job: string, event: string, session: string, more?: object) => Promise<Reply>}
   */
  const hook = (job, event, session, more) => new Promise((resolve) => {
    if (!installed.jobs.includes(job)) return resolve({});
    const child = execFile(existsSync(copy) ? copy : binary, args, { timeout: 10_000 }, (_, stdout) => {
      try {
        resolve(JSON.parse(stdout));
      } catch {
        resolve({});
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...more }));
  });

  /** @type {(id: string) => Promise<Info>} */
  const infoOf = (id) => client.session.get({ path: { id } }).then((s) => s.data ?? {}, () => ({}));

  /** @param {string} id */
  const capture = async (id) => {
    const session = await infoOf(id);
    if (session.parentID) return;
    // `opencode run` has nobody to ask.
    const scripted = session.permission?.some((rule) => rule.permission === "question" && rule.action === "deny");
    const { data = [] } = await client.session.messages({ path: { id } });
    const messages = data.filter((m) => m.info.summary !== true).map(({ info, parts }) => ({
      role: info.role,
      text: spoken(parts),
      at: info.time && new Date(info.time.created),
      files: parts.flatMap(changed),
      edits: parts.flatMap(markdownEdit),
      rewound: Boolean(session.revert && info.id && info.id >= session.revert.messageID),
      scripted,
    }));
    const title = session.title?.startsWith("New session - ") ? undefined : session.title;
    await hook("capture", "Stop", id, { messages, title });
  };

  // OpenCode does not wait for an event's handler, but it waits for dispose.
  /** @type {Promise<unknown>} */
  let pending = Promise.resolve();

  return {
    /** @type {(input: {sessionID: string}, output: {message: {id: string}, parts: Part[]}) => Promise<void>} */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const event = (await infoOf(sessionID)).parentID ? "SubagentStart" : "UserPromptSubmit";
      const reply = await hook("recall", event, sessionID, { prompt: spoken(parts), prompt_id: message.id });
      if (reply.systemMessage) client.tui?.showToast({ body: { message: reply.systemMessage, variant: "warning" } }).catch(() => {});
      const text = reply.hookSpecificOutput?.additionalContext;
      // Parts are ordered by id.
      const id = (parts.at(-1)?.id ?? "prt_") + randomBytes(4).toString("hex");
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    /** @type {(input: {tool: string, sessionID: string}, output: {args: object}) => Promise<void>} */
    "tool.execute.before": async ({ tool, sessionID }, output) => {
      if (tool !== "bash" && !writeTools.includes(tool)) return;
      const reply = await hook("guard", "PreToolUse", sessionID, { tool_name: tool, tool_input: output.args });
      if (reply.decision === "deny") throw new Error(reply.reason);
    },

    /** @type {(input: {tool: string, sessionID: string, args: object}, output: Result) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (tool !== "read" && tool !== "bash" && !writeTools.includes(tool)) return;
      const error = result.metadata?.exit ? result.output : undefined;
      const reply = await hook("tools", "PostToolUse", sessionID, { tool_name: tool, tool_input: args, error });
      const text = reply.hookSpecificOutput?.additionalContext;
      if (text) result.output += `\n\n${text}`;
    },

    /** @type {(input: {event: {type: string, properties: {sessionID: string}}}) => Promise<unknown>} */
    event: async ({ event: { type, properties } }) => {
      if (type === "session.idle") pending = pending.then(() => capture(properties.sessionID)).catch(() => {});
      else if (type === "session.compacted") pending = pending.then(() => hook("recall", "PostCompact", properties.sessionID));
      else return;
      return pending;
    },

    dispose: () => pending,
  };
};

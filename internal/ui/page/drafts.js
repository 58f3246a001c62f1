// Text that has been typed and not saved. The server keeps it; until it has said so, the browser does.
import { call } from "./api.js";
import { state } from "./state.js";

/** @import { Shown } from "./types.js" */
/**
 * @typedef {{question: string, text: string, topic: string, files: string, pinned: boolean, place: string}} Fields
 * @typedef {{name: string, fields: Fields, start: Fields, id?: string, in?: string, kind?: string,
 *   merges?: string[], confirms?: boolean, publishes?: boolean, wasKept?: boolean}} Draft
 */

const prefix = "unsent ";

/** @param {Partial<Fields>} given @returns {Fields} */
export function fieldsWith(given) {
  const place = state.setting?.snapshot ? "team" : "personal";
  return { question: "", text: "", topic: "", files: "", pinned: false, place, ...given };
}

/** @param {Shown} shown @returns {Draft} */
export function draftOf({ record, in: store }) {
  const files = (record.files ?? []).map((f) => (f.lines ? `${f.path}:${f.lines}` : f.path)).join("\n");
  const { question = "", text, topic, pinned = false, id, kind } = record;
  const place = store === "personal" && !record.project ? "global" : store;
  const start = { question, text, topic, files, pinned, place };
  return { name: `${id}-${store}`, id, in: store, kind, start, fields: start };
}

/** @param {Draft} draft */
export const isTyped = (draft) => JSON.stringify(draft.fields) !== JSON.stringify(draft.start);

/** @param {Draft} draft @returns {Partial<Fields>} */
export function touched({ fields, start }) {
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => value !== Reflect.get(start, name)));
}

/** Each tab names its own, so that it cannot write over another's. */
export function nameOfNew() {
  return Object.keys(state.drafts).find((name) => name.startsWith("new")) ?? `new-${crypto.randomUUID().slice(0, 8)}`;
}

let isRecovered = false;

/** Drops the drafts that nothing was typed into, and makes the one that the address names. */
export function settleDraft() {
  const { edit } = state.view;
  for (const draft of Object.values(state.drafts)) {
    if (draft.name !== edit && !isTyped(draft)) delete state.drafts[draft.name];
  }
  if (edit === "" || edit in state.drafts || !isRecovered) return;
  const start = fieldsWith({});
  const open = state.detail.data;
  const draft = edit.startsWith("new") ? { name: edit, start, fields: start } : open && draftOf(open);
  if (draft?.name === edit) state.drafts[edit] = draft;
}

let sending = Promise.resolve();

/** Keeps a draft as the state has it, or forgets it. @param {string} name */
export function keepDraft(name) {
  const draft = state.drafts[name];
  localStorage.setItem(prefix + name, JSON.stringify(draft && isTyped(draft) ? draft : null));
  sending = sending.then(() => send(name)).catch(() => {}); // it stays unsent
}

/** @param {string} name */
async function send(name) {
  const unsent = localStorage.getItem(prefix + name);
  if (unsent === null) return;
  await call("draft", { key: name, unsaved: JSON.parse(unsent) ?? undefined });
  if (localStorage.getItem(prefix + name) === unsent) localStorage.removeItem(prefix + name);
}

export async function recoverDrafts() {
  if (isRecovered) return;
  /** @type {Draft[]} */
  const kept = await call("drafts");
  isRecovered = true;
  for (const draft of kept) state.drafts[draft.name] = draft;
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix))) {
    const name = key.slice(prefix.length);
    const unsent = JSON.parse(localStorage.getItem(key) ?? "null");
    if (unsent) state.drafts[name] = unsent;
    else delete state.drafts[name];
    keepDraft(name);
  }
}

// Text that has been typed and not saved. The server keeps it; until it has said so, the browser does.
import { call } from "./api.js";
import { state } from "./state.js";

/** @import { Shown } from "./types.js" */
/**
 * A name is what the draft is about, a dot, and a part of its own, so that no two editors share one.
 * @typedef {{question: string, text: string, topic: string, files: string, pinned: boolean, place: string,
 *   rule: boolean, before: string, unless: string, on: string}} Fields
 * @typedef {{name: string, fields: Fields, start: Fields, id?: string, in?: string, kind?: string, reason?: string,
 *   merges?: string[], stores?: string[], questions?: string[], publishes?: boolean}} Draft
 */

const prefix = "unsent ";
const reloadMilliseconds = 400;

/** @param {Partial<Fields>} given @returns {Fields} */
function fieldsWith(given) {
  const place = state.setting?.snapshot ? "team" : "personal";
  const triggers = { rule: false, before: "", unless: "", on: "" };
  return { question: "", text: "", topic: "", files: "", pinned: false, place, ...triggers, ...given };
}

/** @param {string} about @param {Partial<Fields>} given @returns {Draft} */
export function newDraft(about, given = { rule: about === "rule" }) {
  const start = fieldsWith(given);
  return { name: `${about}.${crypto.randomUUID().slice(0, 8)}`, start, fields: start };
}

/** @param {string} name */
export const aboutOf = (name) => name.split(".")[0];

/** @param {Shown} shown @returns {Draft} */
export function draftOf({ record, in: store, global }) {
  const { question = "", text, topic, pinned = false, id, kind, rule } = record;
  const draft = newDraft(`${id}-${store}`, {
    question, text, topic, pinned,
    files: (record.files ?? []).map((f) => (f.lines ? `${f.path}:${f.lines}` : f.path)).join("\n"),
    place: global ? "global" : store,
    rule: rule !== undefined,
    before: rule?.before?.join("\n") ?? "",
    unless: rule?.unless?.join("\n") ?? "",
    on: rule?.on?.join("\n") ?? "",
  });
  return { ...draft, id, in: store, kind };
}

/** @param {Draft} draft */
export const isTyped = (draft) => JSON.stringify(draft.fields) !== JSON.stringify(draft.start);

/** @param {Draft} draft @returns {Partial<Fields>} */
export function touched({ fields, start }) {
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => value !== Reflect.get(start, name)));
}

let isRecovered = false;

/** Drops the drafts that nothing was typed into. It returns the name of the one to show: the address may name
 * one that has gone, or is another tab's, and a fresh one then takes its place. */
export function settleDraft() {
  const { edit } = state.view;
  for (const draft of Object.values(state.drafts)) {
    if (draft.name !== edit && !isTyped(draft)) delete state.drafts[draft.name];
  }
  if (edit === "" || edit in state.drafts || !isRecovered) return edit;
  const about = aboutOf(edit);
  const open = state.detail.data;
  const draft = about === "new" || about === "rule" ? newDraft(about) : open && draftOf(open);
  if (!draft || aboutOf(draft.name) !== about) return edit;
  state.drafts[draft.name] = draft;
  return draft.name;
}

/** @type {Map<string, Promise<boolean>>} */
const claims = new Map();

/** Makes a draft this tab's for as long as that is open, unless it is another's. @param {string} name */
function claim(name) {
  const claimed = claims.get(name) ?? new Promise((resolve) => {
    const hold = () => new Promise(() => resolve(true));
    // The page before a reload may still have the lock.
    navigator.locks.request(name, { signal: AbortSignal.timeout(reloadMilliseconds) }, hold).catch(() => resolve(false));
  });
  claims.set(name, claimed);
  return claimed;
}

let sending = Promise.resolve();

/** Keeps a draft as the state has it, or forgets it. @param {string} name */
export function keepDraft(name) {
  const draft = state.drafts[name];
  void claim(name);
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

/** Takes up the drafts that no open tab has. */
export async function recoverDrafts() {
  if (isRecovered) return;
  // These are read first, since one that is sent meanwhile would be in neither place.
  const unsent = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix));
  /** @type {Draft[]} */
  const kept = await call("drafts");
  /** @type {Map<string, Draft | null>} */
  const all = new Map(kept.map((draft) => [draft.name, draft]));
  for (const [key, draft] of unsent) all.set(key.slice(prefix.length), JSON.parse(draft));
  await Promise.all([...all].map(async ([name, draft]) => {
    if (claims.has(name) || !(await claim(name))) return; // what this tab has typed meanwhile is newer
    if (draft) state.drafts[name] = { ...draft, start: fieldsWith(draft.start), fields: fieldsWith(draft.fields) };
    if (localStorage.getItem(prefix + name) !== null) keepDraft(name);
  }));
  isRecovered = true;
}

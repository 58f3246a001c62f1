// Opening an editor, and saving or discarding its draft.
import { change } from "./actions.js";
import { aboutOf, draftOf, isTyped, keepDraft, newDraft, touched } from "./drafts.js";
import { go, load, setView } from "./load.js";
import { state, update } from "./state.js";

/** @import { Conflict, Detail, Outcome, Shown, Turn } from "./types.js" */
/** @import { Draft, Fields } from "./drafts.js" */

/** Opens the editor, with what this tab has typed about the same thing if there is any. @param {Draft} fresh */
export function edit(fresh) {
  const isWaiting = (/** @type {Draft} */ draft) => aboutOf(draft.name) === aboutOf(fresh.name) && isTyped(draft);
  const draft = Object.values(state.drafts).find(isWaiting) ?? fresh;
  draft.reason = fresh.reason;
  state.drafts[draft.name] = draft;
  return go({ edit: draft.name });
}

/** A draft of an earlier version comes back too. @param {Detail} detail */
export function editRecord(detail) {
  const earlier = detail.history.map((step) => step.before?.id);
  const waiting = Object.values(state.drafts).find((draft) => draft.id && earlier.includes(draft.id));
  return edit(waiting ?? draftOf(detail));
}

/** @param {Turn} turn @param {number} index of the message @param {"answer" | "note"} as */
export function keepMessage(turn, index, as) {
  const question = as === "answer" ? (turn.messages.find((message) => message.user)?.text ?? "") : "";
  const place = "personal"; // a conversation is private
  return edit(newDraft(`${as}-${turn.id}-${index}`, { question, text: turn.messages[index].text, place }));
}

/** The last shared record stays, or else the last. @param {Shown[]} all */
export function merge(all) {
  const stays = all.findLast((shown) => shown.in === "team") ?? all[all.length - 1];
  const merges = all.map((shown) => shown.record.id);
  const questions = all.flatMap((shown) => shown.record.question ?? []);
  const kind = all.some((shown) => shown.record.rule && shown.in === stays.in) ? "rule" : stays.record.kind;
  const draft = newDraft(merges.join("-"), {
    question: stays.record.question ?? questions[0] ?? "",
    text: all.map((shown) => shown.record.text).join("\n\n"),
    topic: stays.record.topic,
    place: stays.in,
  });
  const stores = all.map((shown) => shown.in);
  return edit({ ...draft, kind, merges, stores, questions, publishes: stores.some((store) => store !== stays.in) });
}

/** @param {Draft} draft */
export function takesQuestion({ kind, merges, fields }) {
  if (kind === "knowledge" || merges && kind === "rule") return false;
  return !fields.rule || fields.question !== "";
}

/** @param {Draft} draft @param {Partial<Fields>} fields */
export function type(draft, fields) {
  draft.fields = { ...draft.fields, ...fields };
  keepDraft(draft.name);
  update();
}

/** @param {Draft} draft @param {Partial<import("./state.js").View>} next */
function finish(draft, next) {
  if (state.view.edit === draft.name) setView({ ...next, edit: "" }, "replace");
  delete state.drafts[draft.name];
  keepDraft(draft.name);
}

/** @param {Draft} draft */
export function discard(draft) {
  if (isTyped(draft)) state.message = { text: "Discarded your text.", discarded: draft };
  finish(draft, {});
  return load();
}

/** @param {Draft} draft */
export function bringBack(draft) {
  state.message = undefined;
  state.drafts[draft.name] = draft;
  keepDraft(draft.name);
  return go({ edit: draft.name });
}

/** Spells fields as the server takes them, with a list for each that has one entry on a line.
 * @param {Partial<Fields>} fields @param {boolean} isRule */
function spelt({ question, text, topic, pinned, rule, files, before, unless, on }, isRule) {
  const linesOf = (/** @type {string | undefined} */ all) => all?.split("\n").map((line) => line.trim()).filter(Boolean);
  const triggers = isRule && { before: linesOf(before), unless: linesOf(unless), on: linesOf(on) };
  return { question, text, topic, pinned, rule, files: linesOf(files), ...triggers };
}

/** @param {string} place */
const storeOf = (place) => (place === "team" ? "team" : "personal");

/** @param {Draft} draft @param {string} place @returns {(outcome: Outcome) => string} */
const saved = (draft, place) => (outcome) => {
  finish(draft, state.view.tab === "" ? { id: outcome.id, in: storeOf(place) } : {});
  const typed = draft.fields.topic.trim();
  const isOther = typed !== "" && typed !== outcome.topic && (!draft.id || typed !== draft.start.topic);
  return isOther ? `Its topic is “${outcome.topic}”, not “${typed}”.` : "";
};

/** @param {Draft} draft */
export function saveAsNew(draft, fields = draft.fields) {
  const record = { ...spelt(fields, fields.rule), scope: fields.place === "global" ? "global" : "project" };
  return change("add", { draft: record, store: storeOf(fields.place) }, saved(draft, fields.place), draft);
}

/** Stores what the conflict showed as mine, privately if the record is or was so.
 * @param {Draft} draft @param {Shown} now */
export function keepBoth(draft, now) {
  const theirs = draftOf(now).fields;
  const place = draft.fields.place === "team" ? theirs.place : draft.fields.place;
  return saveAsNew(draft, { ...theirs, ...touched(draft), place });
}

/** The stale record that saving the draft confirms, as the editor shows it. @param {Draft} draft */
export function staleOf({ id, reason }) {
  if (reason !== "stale" || state.view.tab !== "review") return undefined;
  return state.review.data?.cases.find((entry) => entry.reason === reason && entry.records[0].record.id === id)?.records[0];
}

/** @param {Draft} draft @param {string[]} ids @param {Conflict} [over] */
function saveMerge(draft, ids, over) {
  const { question, text, topic } = draft.fields;
  const now = over?.now;
  const at = ids.indexOf(over?.was ?? "");
  if (now) { // the draft keeps this, since another of them may have changed too
    ids[at] = now.record.id;
    draft.stores = draft.stores?.with(at, now.in);
  }
  const refs = ids.map((id, i) => ({ id, in: draft.stores?.[i], seen: id }));
  const edit = { text, topic, question: takesQuestion(draft) ? question : undefined };
  const place = now?.in === "team" ? "team" : draft.fields.place;
  return change("settle", { choice: "combine", refs, edit }, saved(draft, place), draft);
}

/** Sends only the fields that were touched. @param {Draft} draft @param {Conflict} [over] */
export function save(draft, over) {
  if (draft.merges) return saveMerge(draft, draft.merges, over);
  if (!draft.id) return saveAsNew(draft);
  const stale = staleOf(draft);
  const reason = draft.reason === "stale" && !stale ? undefined : draft.reason;
  if (!isTyped(draft) && !reason) {
    state.message = { text: "Nothing was changed." };
    return discard(draft);
  }
  const id = over?.now?.record.id ?? draft.id;
  const place = over?.now?.in ?? draft.fields.place;
  return change("settle", {
    choice: "rewrite",
    reason,
    code: stale?.code,
    refs: [{ id, in: storeOf(place), seen: id }],
    edit: spelt(touched(draft), draft.fields.rule),
    start: spelt(draft.start, true),
  }, saved(draft, place), draft);
}

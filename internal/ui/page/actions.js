// What the buttons do.
import { Unreachable, call, messageOf } from "./api.js";
import { draftOf, fieldsWith, isTyped, keepDraft, touched } from "./drafts.js";
import { go, load, setView } from "./load.js";
import { state, update } from "./state.js";

/** @import { Change, Conflict, Detail, Outcome, Shown, Store, Stored, Turn } from "./types.js" */
/** @import { Draft, Fields } from "./drafts.js" */

/** @param {string} text */
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {unknown} error */
export function complain(error) {
  if (!(error instanceof Unreachable)) return update({ message: { text: sentence(messageOf(error)) } });
  const offer = state.message?.offer;
  const still = offer ? ` You can still ${offer.label.toLowerCase()} ${offer.change.name}.` : "";
  return update({ offline: error.message, message: { text: `The server did not answer that.${still}`, offer } });
}

/**
 * Sends one change at a time. `then` may move the view, and returns what to say.
 * @param {string} route @param {object} request @param {(outcome: Outcome) => string} then
 * @param {Draft} [draft] the one that it saves
 */
async function change(route, request, then, draft) {
  if (state.busy) return;
  update({ busy: true, saving: draft?.name ?? "" });
  try {
    /** @type {Outcome} */
    const outcome = await call(route, request);
    const said = [
      outcome.conflict ? refused(outcome.conflict, draft) : then(outcome),
      outcome.redacted ? `Secrets were replaced: ${outcome.redacted.join(", ")}.` : "",
      outcome.notice ? sentence(outcome.notice) : "",
    ];
    const offer = outcome.change && { label: "Undo", change: outcome.change };
    state.message = { text: said.join(" ").trim(), similar: outcome.similar, offer };
    await load(true);
  } catch (error) {
    complain(error);
  }
  update({ busy: false, saving: "" });
}

/** @param {Conflict} conflict @param {Draft} [draft] */
function refused(conflict, draft) {
  if (!draft) return "That record has just been changed or deleted, so nothing was done.";
  if (state.view.edit === draft.name) state.conflict = conflict;
  return "Not saved, since the record has changed. Your text is kept.";
}

/** @param {Shown} shown */
const named = (shown) => ({ id: shown.record.id, in: shown.in, seen: shown.record.version });

/** @param {string} choice @param {string} reason @param {Shown[]} all @param {() => string} then */
const settle = (choice, reason, all, then) => change("settle", { choice, reason, refs: all.map(named) }, then);

/** @param {Shown} shown */
const isOpen = (shown) =>
  state.view.tab === "" && state.view.id !== "" && state.detail.data?.record.id === shown.record.id;

/** @param {Shown} shown @param {object} edit @param {string} done */
function revise(shown, edit, done) {
  const request = { ...named(shown), edit };
  return change("update", request, (outcome) => (outcome.change ? done : "It was so already."));
}

/** @param {Shown} shown */
export const pin = (shown) =>
  revise(shown, { pinned: !shown.record.pinned }, shown.record.pinned ? "Unpinned." : "Pinned.");

/** @param {Shown} shown @param {Stored} version */
export function revert(shown, { question, text, topic, pinned = false }) {
  const asks = shown.record.kind === "knowledge" ? undefined : (question ?? "");
  return revise(shown, { question: asks, text, topic, pinned }, "Restored that version.");
}

/** @param {Shown} shown */
export const confirm = (shown) => settle("keep", "stale", [shown], () => "Confirmed as still true.");

/** @param {Shown} shown @param {string} reason @param {string} choice */
export const decide = (shown, reason, choice) => settle(choice, reason, [shown], () => "Done.");

/** @param {Shown} shown */
export function remove(shown) {
  return settle("forget", "", [shown], () => {
    if (isOpen(shown)) setView({ id: "", in: "" }, "replace");
    return "Deleted.";
  });
}

/** @param {Shown} shown */
export const restore = (shown) => settle("keep", "on_no_branch", [shown], () => "Restored.");

/** @param {Shown} shown @param {Store} store */
export function move(shown, store) {
  return change("move", { ...named(shown), store }, ({ id }) => {
    if (isOpen(shown)) setView({ id, in: store }, "replace");
    return store === "team" ? `Shared: it is in ${state.setting?.snapshot} now.` : "Taken back: only you have it now.";
  });
}

/** @param {Shown[]} all */
const idsOf = (all) => all.map((shown) => shown.record.id);

/** @param {Shown[]} all */
export const keepAll = (all) => settle("keep", "", all, () => "Kept them as they are.");

/** @param {Shown} kept @param {Shown[]} all */
export function keepOnly(kept, all) {
  const others = all.filter((shown) => shown !== kept);
  return settle("forget", "", others, () => "Kept that one, and deleted the rest.");
}

/** @param {string} id @param {boolean} on */
export async function mute(id, on) {
  await call("mute", { id, on });
  const text = on ? "Muted: a search finds it, but it is not injected for you." : "It can be injected again.";
  state.message = { text };
  await load(true);
}

/** Reverses the change that the message names, and offers to take that back. */
export async function acceptOffer() {
  const offer = state.message?.offer;
  if (!offer || state.busy) return;
  const isRedo = offer.label === "Redo";
  const { name } = offer.change;
  await change("undo", { change: offer.change.id }, () => `${isRedo ? "Redid" : "Undid"} ${name}.`);
  const next = state.message?.offer;
  if (next && next !== offer) {
    next.label = isRedo ? "Undo" : "Redo";
    next.change.name = name;
  }
  update();
}

export async function offerLatest() {
  /** @type {{change?: Change}} */
  const { change } = await call("latest");
  const text = change ? `The latest change on this machine is ${change.name}.` : "There is nothing to undo.";
  update({ message: { text, offer: change && { label: "Undo", change } } });
}

/** @param {string} text */
export async function copy(text) {
  await navigator.clipboard.writeText(text);
  update({ message: { text: "Copied." } });
}

/** Opens the editor, with what was typed earlier if there is any. @param {Draft} draft */
export function edit(draft) {
  if (!state.drafts[draft.name] || !isTyped(state.drafts[draft.name])) state.drafts[draft.name] = draft;
  return go({ edit: draft.name });
}

/** A draft of an earlier version comes back too. @param {Detail} detail */
export function editRecord(detail) {
  const earlier = detail.history.map((step) => step.before?.id);
  const waiting = Object.values(state.drafts).find((draft) => draft.id && earlier.includes(draft.id));
  return edit(waiting ?? draftOf(detail));
}

/** @param {Turn} turn @param {boolean} asAnswer */
export function keepTurn(turn, asAnswer) {
  const request = turn.messages.find((message) => message.user)?.text.replace(/\s+/g, " ") ?? "";
  const text = turn.messages.findLast((message) => !message.user)?.text ?? request;
  const start = fieldsWith({ question: asAnswer ? request : "", text, place: "personal" }); // a conversation is private
  return edit({ name: `${asAnswer ? "answer" : "note"}-${turn.id}`, start, fields: start });
}

/** @param {Shown[]} all */
export function merge(all) {
  const place = all.some((shown) => shown.in === "team") ? "team" : "personal";
  const start = fieldsWith({ text: all.map((shown) => shown.record.text).join("\n\n"), place });
  const publishes = all.some((shown) => shown.in !== place);
  return edit({ name: idsOf(all).join("-"), merges: idsOf(all), publishes, start, fields: start });
}

/** @param {Draft} draft @param {Partial<Fields>} fields */
export function type(draft, fields) {
  draft.fields = { ...draft.fields, ...fields };
  draft.wasKept = true;
  keepDraft(draft.name);
  update();
}

/** @param {Draft} draft @param {Partial<import("./state.js").View>} next */
function finish(draft, next) {
  if (state.view.edit === draft.name) setView({ ...next, edit: "" }, "replace");
  delete state.drafts[draft.name];
  if (draft.wasKept) keepDraft(draft.name); // otherwise what the server has is another tab's
}

/** @param {Draft} draft */
export function discard(draft) {
  finish(draft, {});
  return load();
}

/** @param {string} files */
const linesOf = (files) => files.split("\n").map((line) => line.trim()).filter(Boolean);

/** @param {Draft} draft @param {string} place @param {Outcome} outcome @param {string} done */
function saved(draft, place, outcome, done) {
  finish(draft, state.view.tab === "" ? { id: outcome.id, in: storeOf(place) } : {});
  const typed = draft.fields.topic.trim();
  const topic = typed !== "" && typed !== outcome.topic ? ` Its topic is “${outcome.topic}”, not “${typed}”.` : "";
  return (outcome.change ? done : "Nothing was changed.") + topic;
}

/** @param {string} place */
const storeOf = (place) => (place === "team" ? "team" : "personal");

/** @param {string} place */
const whose = (place) => (place === "team" ? ` in ${state.setting?.snapshot}, for the team.` : ", for you alone.");

/** @param {Draft} draft */
export function saveAsNew(draft, { question, text, topic, pinned, files, place } = draft.fields) {
  const scope = place === "global" ? "global" : "project";
  const record = { question, text, topic, pinned, files: linesOf(files), scope };
  return change("add", { draft: record, store: storeOf(place) }, (outcome) => {
    if (outcome.duplicate) return `That was stored already. ${saved(draft, place, outcome, "")}`;
    return saved(draft, place, outcome, `Stored${whose(place)}`);
  }, draft);
}

/** Stores what the conflict showed as mine, privately if the record is or was so.
 * @param {Draft} draft @param {Shown} now */
export function keepBoth(draft, now) {
  const theirs = draftOf(now).fields;
  const place = draft.fields.place === "team" ? theirs.place : draft.fields.place;
  return saveAsNew(draft, { ...theirs, ...touched(draft), place });
}

/** Sends only the fields that were touched. @param {Draft} draft @param {Conflict} [over] */
export function save(draft, over) {
  const now = over?.now;
  if (draft.merges) {
    const ids = draft.merges.map((id) => (now && id === over.was ? now.record.id : id));
    const place = now?.in === "team" ? "team" : draft.fields.place;
    draft.merges = ids; // another of them may have changed too
    const request = { choice: "combine", refs: ids.map((id) => ({ id, seen: id })), edit: { text: draft.fields.text } };
    return change("settle", request, (outcome) => saved(draft, place, outcome, `Merged${whose(place)}`), draft);
  }
  if (!draft.id) return saveAsNew(draft);
  if (!isTyped(draft) && !draft.confirms) {
    state.message = { text: "Nothing was changed." };
    return discard(draft);
  }
  const id = now?.record.id ?? draft.id;
  const place = now?.in ?? draft.fields.place;
  const changes = touched(draft);
  const files = changes.files === undefined ? undefined : linesOf(changes.files);
  const request = { id, in: storeOf(place), seen: id, edit: { ...changes, files, confirm: draft.confirms } };
  return change("update", request, (outcome) => saved(draft, place, outcome, "Saved."), draft);
}

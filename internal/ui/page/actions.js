// What the buttons do.
import { Unreachable, call, messageOf } from "./api.js";
import { load, setView } from "./load.js";
import { state, update } from "./state.js";

/** @import { Change, Conflict, Outcome, Question, Shown, Step, Store, Turn } from "./types.js" */
/** @import { Draft } from "./drafts.js" */

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {unknown} error */
export function complain(error) {
  if (!(error instanceof Unreachable)) return update({ message: { text: sentence(messageOf(error)) } });
  const offer = state.message?.offer;
  const still = offer ? ` You can still ${offer.label.toLowerCase()} ${offer.change.name}.` : "";
  return update({ offline: error.message, message: { text: `The server did not answer that.${still}`, offer } });
}

/**
 * Sends one change at a time, and shows what the server says that it did. `then` may move the view, and add to that.
 * @param {string} route @param {object} request @param {(outcome: Outcome) => string | void} [then]
 * @param {Draft} [draft] the one that it saves
 */
export async function change(route, request, then, draft) {
  if (state.busy) return;
  update({ busy: true, saving: draft?.name ?? "" });
  try {
    /** @type {Outcome} */
    let outcome = await call(route, request);
    while (outcome.question && await agrees(outcome.question)) {
      outcome = await call(route, { ...request, agreed: outcome.question.token });
    }
    if (!outcome.question) state.message = messageFor(outcome, then, draft);
  } catch (error) {
    complain(error);
  }
  await load(true);
  update({ busy: false, saving: "" });
}

/** @param {Question} question @returns {Promise<boolean>} */
async function agrees(question) {
  const answer = await new Promise((resolve) => update({ question: { ...question, answer: resolve } }));
  update({ question: undefined });
  return answer;
}

/** @param {Outcome} outcome @param {(outcome: Outcome) => string | void} [then] @param {Draft} [draft] */
function messageFor(outcome, then, draft) {
  if (outcome.conflict) return { text: refused(outcome.conflict, draft) };
  const said = [
    outcome.duplicate && "That was stored already.",
    outcome.said,
    then?.(outcome),
    outcome.redacted && `Secrets were replaced: ${outcome.redacted.join(", ")}.`,
    outcome.notice && sentence(outcome.notice),
  ];
  const offer = outcome.change && { label: "Undo", change: outcome.change };
  return { text: said.filter(Boolean).join(" "), similar: outcome.similar, offer };
}

/** @param {Conflict} conflict @param {Draft} [draft] */
function refused(conflict, draft) {
  if (!draft) return "That record has just been changed or deleted, so nothing was done.";
  if (state.view.edit === draft.name) state.conflict = conflict;
  return "Not saved, since the record has changed. Your text is kept.";
}

/** @param {Shown} shown */
const named = (shown) => ({ id: shown.record.id, in: shown.in, seen: shown.record.version });

/** @param {string} choice @param {string} reason @param {Shown[]} all */
export const settle = (choice, reason, all) => change("settle", { choice, reason, refs: all.map(named), code: all[0].code });

/** @param {Shown} shown */
const isOpen = (shown) =>
  state.view.tab === "" && state.view.id !== "" && state.detail.data?.record.id === shown.record.id;

/** @param {Shown} shown */
export const pin = (shown) =>
  change("settle", { choice: "rewrite", refs: [named(shown)], edit: { pinned: !shown.record.pinned } });

/** @param {Shown} conversation @param {Turn} turn */
export const pinTurn = (conversation, { id, pinned }) =>
  change("settle", { choice: "rewrite", refs: [{ id, in: conversation.in }], edit: { pinned: !pinned } });

/** @param {Shown} shown @param {Step} step */
export const revert = (shown, step) => change("revert", { ...named(shown), step: step.name });

/** @param {Shown} shown */
export function remove(shown) {
  return change("settle", { choice: "forget", refs: [named(shown)] }, () => {
    if (isOpen(shown)) setView({ id: "", in: "" }, "replace");
  });
}

/** @param {Shown} conversation @param {string} id */
export function removeTurn(conversation, id) {
  return change("settle", { choice: "forget", refs: [{ id, in: conversation.in }] }, () => {
    if (state.view.id === id) setView({ id: conversation.record.id }, "replace");
  });
}

/** @param {Shown} shown */
export const restore = (shown) => change("restore", { id: shown.record.id, in: shown.in });

/** @param {Shown} shown @param {Store} store */
export function move(shown, store) {
  return change("move", { ...named(shown), store }, ({ id }) => {
    if (isOpen(shown)) setView({ id, in: store }, "replace");
  });
}

/** @param {string} id @param {boolean} on */
export async function mute(id, on) {
  state.message = { text: await call("mute", { id, on }) };
  await load(true);
}

/** Reverses the change that the message names, and offers to take that back. */
export async function acceptOffer() {
  const offer = state.message?.offer;
  if (!offer || state.busy) return;
  const isRedo = offer.label === "Redo";
  const { name } = offer.change;
  await change("undo", { change: offer.change.id }, (outcome) => {
    if (outcome.change) outcome.change.name = name;
  });
  const next = state.message?.offer;
  if (state.message && next && next !== offer) {
    state.message.text = `${isRedo ? "Redid" : "Undid"} ${name}. ${state.message.text}`;
    next.label = isRedo ? "Undo" : "Redo";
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

// All that the page knows. Whatever changes it calls update, and app.js draws it.

/** @import { Activity, Change, Conflict, Detail, Learned, List, Question, Review } from "./types.js" */
/** @import { Rules, Setting, Similar, Timeline, Trial } from "./types.js" */
/** @import { Draft } from "./drafts.js" */

/** The view is what the address holds. */
export const blankView = {
  tab: "", q: "", kind: "", store: "", project: "", topic: "", branch: "", until: "", id: "", in: "", at: "", edit: "",
};
/** @typedef {typeof blankView} View */

/**
 * A slot has the server's reply to the request in `key`. While `wanted` is another, that reply is out of date.
 * @template Data
 * @typedef {{key?: string, wanted?: string, data?: Data, error?: string}} Slot
 */

/**
 * A message offers to reverse its change, or to bring back the draft that was discarded.
 * @typedef {{text: string, similar?: Similar[], offer?: {label: string, change: Change}, discarded?: Draft}} Message
 */

export const state = {
  view: { ...blankView },
  /** @type {Setting | undefined} */
  setting: undefined,
  /** @type {Slot<List>} */
  list: {},
  /** @type {Slot<Detail>} */
  detail: {},
  /** @type {Slot<Review>} */
  review: {},
  /** @type {Slot<Activity>} */
  activity: {},
  /** @type {Slot<Trial>} */
  trial: {},
  /** @type {Slot<Learned>} */
  learned: {},
  /** @type {Slot<Rules>} */
  rules: {},
  /** @type {Slot<Timeline>} */
  timeline: {},
  /** The row of the list, and the learned record, that had the keyboard last. */
  row: "",
  card: 0,
  /** @type {Record<string, Draft>} */
  drafts: Object.create(null),
  /** @type {Conflict | undefined} */
  conflict: undefined,
  /** The open record's text has changed under the reader. */
  movedOn: false,
  raw: false,
  /** @type {Question & {answer: (agrees: boolean) => void} | undefined} */
  question: undefined,
  /** A change is on its way to the server. */
  busy: false,
  /** The draft that it saves. */
  saving: "",
  /** @type {Message | undefined} */
  message: undefined,
  /** Why the server cannot be reached. */
  offline: "",
};

/** @param {Partial<typeof state>} changes */
export function update(changes = {}) {
  Object.assign(state, changes);
  dispatchEvent(new Event("statechange"));
}

/** @param {Partial<View>} changes */
export function addressOf(changes) {
  const at = "id" in changes ? "" : state.view.at;
  const entries = Object.entries({ ...state.view, at, ...changes }).filter(([, value]) => value !== "");
  return entries.length > 0 ? `/?${new URLSearchParams(entries)}` : "/";
}

/** @returns {View} */
export function viewInAddress() {
  const given = new URLSearchParams(location.search);
  return { ...blankView, ...Object.fromEntries([...given].filter(([name]) => Object.hasOwn(blankView, name))) };
}

/** @param {Slot<unknown>} slot */
export const isLoading = (slot) => slot.key !== slot.wanted;

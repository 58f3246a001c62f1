// Fetching what the view shows, and keeping it current.
import { Unreachable, call, messageOf } from "./api.js";
import { recoverDrafts, settleDraft } from "./drafts.js";
import { addressOf, isLoading, state, update, viewInAddress } from "./state.js";

/** @import { View } from "./state.js" */
/** @typedef {"list" | "detail" | "review" | "activity" | "trial"} Name */

const pollMilliseconds = 1000;
const typingMilliseconds = 120;

/** @returns {[Name, string, object][]} the slots that the view needs, each with its route and request */
function needs() {
  const { tab, q, kind, store, project, topic, id } = state.view;
  if (tab === "review" || tab === "activity") return [[tab, tab, {}]];
  if (tab === "try") return [["trial", "explain", { query: state.prompt, first: state.first }]];
  /** @type {[Name, string, object][]} */
  const all = [["list", "list", { query: q, kind, store, project, topic }]];
  if (id !== "") all.push(["detail", "get", { id, in: state.view.in }]);
  return all;
}

/** @type {Partial<Record<Name, number>>} */
const turns = {};

/** @param {Name} name @param {string} route @param {object} request */
async function fetchSlot(name, route, request) {
  const key = JSON.stringify(request);
  const isAgain = state[name].key === key;
  const turn = (turns[name] = (turns[name] ?? 0) + 1);
  // A list that is read again reaches as far as it did.
  const through = isAgain && name === "list" ? state.list.data?.end : undefined;
  try {
    const data = await call(route, { query: state.view.q, ...request, limit: state.limit, through });
    if (turn !== turns[name]) return;
    const isOtherText = name === "detail" && data.record.id !== state.detail.data?.record.id;
    if (isOtherText && isAgain && !state.busy) state.movedOn = true;
    state[name] = { key, wanted: state[name].wanted, data };
  } catch (error) {
    if (turn !== turns[name]) return;
    if (isAgain && error instanceof Unreachable) return update({ offline: error.message });
    // The text of a record that has just been deleted stays readable.
    const data = isAgain && name === "detail" ? state.detail.data : undefined;
    Object.assign(state, { [name]: { key, wanted: state[name].wanted, data, error: messageOf(error) } });
  }
  settleDraft();
  update();
}

function want() {
  for (const [name, , request] of needs()) state[name].wanted = JSON.stringify(request);
  settleDraft();
  update();
}

/** @param {boolean} again also reads what is there already */
export async function load(again = false) {
  want();
  const stale = needs().filter(([name]) => again || isLoading(state[name]) || state[name].error);
  await Promise.all(stale.map((need) => fetchSlot(...need)));
}

let typingTimer = 0;

export function loadAfterTyping() {
  want();
  clearTimeout(typingTimer);
  typingTimer = window.setTimeout(load, typingMilliseconds);
}

/** @param {View} view */
function enter(view) {
  /** @param {(keyof View)[]} names */
  const differs = (...names) => names.some((name) => view[name] !== state.view[name]);
  const isOtherTab = differs("tab");
  if (differs("tab", "q", "kind", "store", "project", "topic")) state.limit = 0;
  if (differs("id", "in", "edit")) Object.assign(state, { movedOn: false, conflict: undefined });
  if (differs("id", "in")) state.detail.key = undefined;
  state.view = view;
  return isOtherTab;
}

/** @param {Partial<View>} changes @param {"push" | "replace"} how */
export function setView(changes, how) {
  const address = addressOf(changes);
  if (address !== location.pathname + location.search) history[`${how}State`](null, "", address);
  return enter(viewInAddress());
}

/** @param {Partial<View>} changes */
export const go = (changes) => load(setView(changes, "push"));

export const followAddress = () => load(enter(viewInAddress()));

export async function showMore() {
  const { key, data } = state.list;
  if (state.view.tab !== "" || !data?.next) {
    state.limit = Math.max(state.limit, state.view.tab === "activity" ? 100 : 50) * 2;
    return load(true);
  }
  turns.list = (turns.list ?? 0) + 1; // a reply that is under way would cut the list short again
  const page = await call("list", { ...JSON.parse(key ?? "{}"), cursor: data.next });
  if (state.list.data !== data) return;
  update({ list: { ...state.list, data: { ...page, rows: [...data.rows, ...page.rows] } } });
}

/** Notices the changes of agents, commands and git. */
export async function watch() {
  for (;;) {
    if (!document.hidden && !state.busy) await poll();
    await new Promise((resolve) => setTimeout(resolve, pollMilliseconds));
  }
}

async function poll() {
  try {
    const setting = await call("setting");
    await recoverDrafts();
    if (setting.stamp === state.setting?.stamp && state.offline === "") return;
    update({ setting, offline: "" });
    await load(true);
  } catch (error) {
    update({ offline: messageOf(error) });
  }
}

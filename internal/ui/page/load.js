// Fetching what the view shows, and keeping it current.
import { Unreachable, call, messageOf } from "./api.js";
import { recoverDrafts, settleDraft } from "./drafts.js";
import { keepPlace, placeOf } from "./places.js";
import { addressOf, isLoading, state, update, viewInAddress } from "./state.js";

/** @import { View } from "./state.js" */
/** @typedef {"list" | "detail" | "review" | "activity" | "trial" | "learned" | "rules" | "timeline"} Name */

const pollMilliseconds = 1000;
const typingMilliseconds = 120;

/** @returns {[Name, string, object][]} the slots that the view needs, each with its route and request */
function needs() {
  const { tab, q, kind, store, project, topic, branch, until, id, at } = state.view;
  const { typed = "", first } = placeOf(tab);
  if (tab === "review" || tab === "activity" || tab === "learned") return [[tab, tab, {}]];
  if (tab === "timeline") return [[tab, tab, { branch, until }]];
  if (tab === "rules") return [[tab, tab, { query: typed }]];
  if (tab === "try") return [["trial", "explain", { query: typed, first }]];
  /** @type {[Name, string, object][]} */
  const all = [["list", "list", { query: q, kind, store, project, topic }]];
  if (id !== "") all.push(["detail", "get", { id, in: state.view.in, at: String(Number(at) || 0) }]);
  return all;
}

/** Names the Place of what a slot has. @param {Name} name */
export const placeIn = (name, key = state[name].key) => `${name} ${key}`;

/** @type {Partial<Record<Name, number>>} */
const turns = {};

/** @param {Name} name @param {string} route @param {object} request */
async function fetchSlot(name, route, request) {
  const key = JSON.stringify(request);
  const isAgain = state[name].key === key;
  const turn = (turns[name] = (turns[name] ?? 0) + 1);
  // A list that is read again reaches as far as it did.
  const { limit, through } = placeOf(placeIn(name, key));
  try {
    const data = await call(route, { query: state.view.q, ...request, limit, through });
    if (turn !== turns[name]) return;
    const isOtherText = name === "detail" && data.record.id !== state.detail.data?.record.id;
    if (isOtherText && isAgain && !state.busy) state.movedOn = true;
    if (name === "list") keepPlace(placeIn(name, key), { through: data.end });
    state[name] = { key, wanted: state[name].wanted, data };
  } catch (error) {
    if (turn !== turns[name]) return;
    if (isAgain && error instanceof Unreachable) return update({ offline: error.message });
    state[name] = { key, wanted: state[name].wanted, error: messageOf(error) };
  }
  openDraft();
  update();
}

function openDraft() {
  const edit = settleDraft();
  if (edit !== state.view.edit) setView({ edit }, "replace");
}

function want() {
  for (const [name, , request] of needs()) state[name].wanted = JSON.stringify(request);
  openDraft();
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
  if (differs("id", "in", "edit")) Object.assign(state, { movedOn: false, conflict: undefined });
  if (differs("id", "in", "at")) state.detail.key = undefined;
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
export function go(changes) {
  const isOtherTab = setView(changes, "push");
  // A record that is picked opens at its match, wherever it was left.
  if (changes.id) keepPlace(placeIn("detail", JSON.stringify(needs().at(-1)?.[2])), { top: undefined });
  return load(isOtherTab);
}

export const followAddress = () => load(enter(viewInAddress()));

/** @param {number} shown how many entries there are now */
export async function showMore(shown) {
  const [[name]] = needs();
  const { key, data } = state.list;
  if (name !== "list" || !data?.next) {
    keepPlace(placeIn(name), { limit: shown * 2 });
    return load(true);
  }
  turns.list = (turns.list ?? 0) + 1; // a reply that is under way would cut the list short again
  const page = await call("list", { ...JSON.parse(key ?? "{}"), cursor: data.next });
  if (state.list.data !== data) return;
  keepPlace(placeIn(name), { through: page.end });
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

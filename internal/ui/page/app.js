// The whole page as a function of the state, and the keys.
import * as act from "./actions.js";
import { activity, trial } from "./activity.js";
import { call, messageOf } from "./api.js";
import { focus, h, keepingPlace, patch } from "./dom.js";
import { isTyped, nameOfNew, recoverDrafts } from "./drafts.js";
import { editor } from "./editor.js";
import { browser } from "./list.js";
import { followAddress, go, load, watch } from "./load.js";
import { button, link, opening } from "./parts.js";
import { reader } from "./record.js";
import { review } from "./review.js";
import { state, update } from "./state.js";

/** @type {Record<string, {title: string, draw: () => import("./dom.js").Child}>} */
const tabs = {
  "": { title: "Records", draw: () => (state.view.id === "" ? hint() : reader()) },
  review: { title: "Review", draw: review },
  activity: { title: "Activity", draw: activity },
  try: { title: "Try a prompt", draw: trial },
};

function draw() {
  const wasFocused = document.activeElement;
  patch(document.body, [header(), notices(), main(), message()]);
  // A control that has gone or is hidden leaves the keyboard where the work goes on.
  const now = document.activeElement;
  if (wasFocused !== document.body && (now === document.body || !now?.checkVisibility({ visibilityProperty: true }))) {
    if (isReading()) focus("#pane");
    else rowInSight()?.focus({ preventScroll: true });
  }
}

function rowInSight() {
  const top = document.querySelector("#browse .scroller")?.getBoundingClientRect().top ?? 0;
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#rows .row")]);
  const notAbove = rows.filter((row) => row.getBoundingClientRect().bottom > top);
  return notAbove.find((row) => row.tabIndex === 0) ?? notAbove[0];
}

const isReading = () => state.view.tab !== "" || state.view.id !== "" || state.view.edit in state.drafts;

function header() {
  return h("header", {},
    h("h1", {}, h("img", { src: "icon.svg", alt: "" }), h("span", {}, "memorize")),
    h("nav", { "aria-label": "Views" }, Object.entries(tabs).map(([tab, { title }]) => link(
      { tab, edit: "" }, { id: tab || "records", "aria-current": tab === state.view.tab ? "page" : "false" }, title))),
    h("div", { className: "actions" },
      button("Undo…", act.offerLatest, { id: "undo" }),
      button("New", () => go({ edit: nameOfNew() }), { id: "new", className: "primary", "aria-keyshortcuts": "n" })));
}

function notices() {
  const waiting = Object.values(state.drafts).filter((draft) => draft.name !== state.view.edit && isTyped(draft));
  return h("aside", { id: "notice", "aria-label": "Notices", "aria-live": "polite" },
    state.offline && h("p", { key: "offline" }, state.offline),
    waiting.map(({ name, fields }) => h("p", { key: name }, "Not saved yet: ",
      link({ edit: name }, { className: "draft" },
        `“${(fields.question || fields.text || "a draft").slice(0, 60)}”`))));
}

function main() {
  const { tab, id, edit } = state.view;
  const draft = state.drafts[edit];
  const isList = !Object.hasOwn(tabs, tab) || tab === "";
  // Its key is new for each thing that it shows, which so begins at the top.
  const key = [tab, draft?.name, isList && id && state.detail.key].join();
  const place = draft ? {} : keepingPlace("pane", key);
  const className = `${isList ? "split" : ""} ${isReading() ? "reading" : ""}`;
  const tabIndex = isReading() ? 0 : -1;
  return h("main", { key: "main", "aria-busy": String(state.busy), className },
    isList && browser(),
    h("section", { id: "pane", key, className: "scroller", tabIndex, "aria-label": "Details", ...place },
      isList && link(draft ? { edit: "" } : { id: "", in: "" }, { id: "back" },
        draft && id ? "← The record" : "← All records"),
      draft ? editor(draft) : tabs[isList ? "" : tab].draw()));
}

function hint() {
  const key = (/** @type {string} */ name) => h("kbd", {}, name);
  return h("p", { className: "empty" }, "Pick a record to read it.", h("br", {}),
    key("↑"), " ", key("↓"), " move, ", key("/"), " searches, ", key("n"), " adds.");
}

// It stays until the next one, so that nobody misses it.
function message() {
  const { text, similar = [], offer } = state.message ?? {};
  return h("footer", { id: "toast", hidden: !text },
    h("div", { role: "status" }, text, similar.map((other) => h("div", { key: other.id }, "Similar, and still stored: ",
      link(opening(other.id), {}, (other.question ?? other.text).slice(0, 80))))),
    offer && button(offer.label, act.acceptOffer, { id: "offer" }),
    button("×", () => update({ message: undefined }), { id: "dismiss", "aria-label": "Dismiss" }));
}

/** @param {HTMLElement} at @param {1 | -1} by */
function moveInList(at, by) {
  const selector = "#search, #browse .row, #more, #weak summary";
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  const visible = stops.filter((stop) => stop.checkVisibility());
  visible[Math.max(visible.indexOf(at), 0) + by]?.focus();
}

function leave() {
  const { tab, edit } = state.view;
  if (edit !== "") return go({ edit: "" });
  focus("#rows [aria-current=true]");
  return go(tab === "" ? { id: "", in: "" } : { tab: "" });
}

function toSearch() {
  const isInSight = document.getElementById("search")?.checkVisibility({ visibilityProperty: true });
  void go(state.view.tab === "" && isInSight ? {} : opening(""));
  focus("#search");
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const at = /** @type {HTMLElement} */ (event.target);
  const isTyping = at.matches("input, textarea, select");
  const isInList = at.matches("#search, #browse .scroller *") || at === document.body && !isReading();
  if (event.isComposing || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key === "Enter") at.closest("form")?.requestSubmit();
    return;
  }
  if (event.key === "ArrowDown" && isInList) moveInList(at, 1);
  else if (event.key === "ArrowUp" && isInList) moveInList(at, -1);
  else if (event.key === "Escape" && at.id !== "search") void leave();
  else if (event.key === "/" && !isTyping) toSearch();
  else if (event.key === "n" && !isTyping && !(state.view.edit in state.drafts)) void go({ edit: nameOfNew() });
  else return;
  event.preventDefault();
}

// The second click of a double click would press whatever the first one has put in that place.
/** @param {MouseEvent} event */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest("button, a")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("statechange", draw);
addEventListener("popstate", followAddress);
addEventListener("keydown", onKey);
addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("focus", () => load(true)); // a cited file may have been edited meanwhile
addEventListener("unhandledrejection", (event) => act.complain(event.reason));

state.setting = await call("setting").catch(() => undefined); // watch says why
await recoverDrafts().catch((error) => update({ offline: messageOf(error) })); // and tries again
await followAddress();
void watch();

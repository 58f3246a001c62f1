// The whole page as a function of the state, and the keys.
import * as act from "./actions.js";
import { activity, trial } from "./activity.js";
import { call, messageOf } from "./api.js";
import { focus, h, patch } from "./dom.js";
import { isTyped, newDraft, recoverDrafts } from "./drafts.js";
import { editor } from "./editor.js";
import { learned, onLearnedKey } from "./learned.js";
import { browser } from "./list.js";
import { followAddress, go, load, placeIn, watch } from "./load.js";
import { button, link, opening } from "./parts.js";
import { keepingPlace } from "./places.js";
import { reader } from "./record.js";
import { review } from "./review.js";
import { rules } from "./rules.js";
import { bringBack, edit } from "./saving.js";
import { state, update, viewInAddress } from "./state.js";
import { timeline } from "./timeline.js";

/**
 * A view's `place` changes when it has something else to show, and not as the user types into it.
 * @type {Record<string, {title: string, draw: () => import("./dom.js").Child, place: () => string}>}
 */
const tabs = {
  "": { title: "Records", draw: opened, place: () => (state.view.id === "" ? "hint" : placeIn("detail")) },
  timeline: { title: "Timeline", draw: timeline, place: () => `timeline ${state.view.branch} ${!state.timeline.data}` },
  rules: { title: "Rules", draw: rules, place: () => `rules ${!state.rules.data}` },
  learned: { title: "Learned", draw: learned, place: () => placeIn("learned") },
  review: { title: "Review", draw: review, place: () => placeIn("review") },
  activity: { title: "Activity", draw: activity, place: () => placeIn("activity") },
  try: { title: "Try a prompt", draw: trial, place: () => "try" },
};

function draw() {
  const wasFocused = document.activeElement;
  patch(document.body, [header(), notices(), main(), message(), question()]);
  // A control that has gone or is hidden leaves the keyboard where the work goes on.
  const now = document.activeElement;
  if (wasFocused !== document.body && (now === document.body || !now?.checkVisibility({ visibilityProperty: true }))) {
    const next = ".lesson[tabindex='0']";
    if (state.busy && document.querySelector(next)) focus(next); // the user's own change has taken the last one away
    else if (isReading()) focus("#pane");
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
      button("New", () => edit(newDraft("new")), { id: "new", className: "primary", "aria-keyshortcuts": "n" })));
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
  const draft = state.drafts[state.view.edit];
  const tab = Object.hasOwn(tabs, state.view.tab) ? state.view.tab : "";
  const place = draft ? { key: draft.name } : keepingPlace(tabs[tab].place());
  const className = `${tab === "" ? "split" : ""} ${isReading() ? "reading" : ""}`;
  const tabIndex = isReading() ? 0 : -1;
  return h("main", { key: "main", "aria-busy": String(state.busy), className },
    tab === "" && browser(),
    h("section", { id: "pane", className: "scroller", tabIndex, "aria-label": "Details", ...place },
      draft ? [link({ edit: "" }, { id: "back" }, "← Back"), editor(draft)] : tabs[tab].draw()));
}

function opened() {
  return state.view.id === "" ? hint() : reader(link({ id: "", in: "" }, { id: "back" }, "← All"));
}

function hint() {
  const key = (/** @type {string} */ name) => h("kbd", {}, name);
  return h("p", { className: "empty" }, "Pick a record to read it.", h("br", {}),
    key("↑"), " ", key("↓"), " move, ", key("/"), " searches, ", key("n"), " adds.");
}

// It stays until the next one, so that nobody misses it.
function message() {
  const { text, similar = [], offer, discarded } = state.message ?? {};
  return h("footer", { id: "toast", hidden: !text },
    h("div", { role: "status" }, text, similar.map((other) => h("div", { key: other.id }, "Similar, and still stored: ",
      link(opening(other.id), {}, (other.question ?? other.text).slice(0, 80))))),
    offer && button(offer.label, act.acceptOffer, { id: "offer" }),
    discarded && button("Bring it back", () => bringBack(discarded), { id: "offer" }),
    button("×", () => update({ message: undefined }), { id: "dismiss", "aria-label": "Dismiss" }));
}

/** Names what a change would do besides what its button says. */
function question() {
  if (!state.question) return undefined;
  const { warnings, token, answer } = state.question;
  const props = {
    key: token,
    "aria-label": "Before this is done",
    shown: (/** @type {HTMLDialogElement} */ dialog) => dialog.showModal(),
    onclose: (/** @type {{target: HTMLDialogElement}} */ { target }) => answer(target.returnValue === "yes"),
  };
  /** @param {string} value */
  const close = (value) => () => document.querySelector("dialog")?.close(value);
  return h("dialog", props,
    warnings.map(({ text, records }) => [
      h("p", {}, text),
      h("ul", { tabIndex: 0, "aria-label": text }, records.map((title) => h("li", {}, title))),
    ]),
    h("div", { className: "actions" },
      button("Cancel", close("no"), { id: "refuse", autofocus: true }),
      button("Go on", close("yes"), { id: "agree", className: "primary" })));
}

/** @param {HTMLElement} at @param {1 | -1} by */
function moveInList(at, by) {
  const selector = "#search, #browse .row, #more, #weak summary";
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  const visible = stops.filter((stop) => stop.checkVisibility());
  visible[Math.max(visible.indexOf(at), 0) + by]?.focus();
}

function leave() {
  if (state.view.edit !== "") return go({ edit: "" });
  focus("#rows [aria-current=true]");
  return go(state.view.tab === "" ? { id: "", in: "" } : { tab: "" });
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
  const isEditing = state.view.edit in state.drafts;
  if (event.isComposing || event.altKey || state.question) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key === "Enter") at.closest("form")?.requestSubmit();
    return;
  }
  if (event.key === "ArrowDown" && isInList) moveInList(at, 1);
  else if (event.key === "ArrowUp" && isInList) moveInList(at, -1);
  else if (event.key === "Escape" && at.id !== "search") void leave();
  else if (event.key === "/" && !isTyping) toSearch();
  else if (event.key === "n" && !isTyping && !isEditing) void edit(newDraft("new"));
  else if (state.view.tab !== "learned" || isEditing || !onLearnedKey(event, at)) return;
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
addEventListener("unhandledrejection", (event) => act.complain(event.reason));

state.view = viewInAddress();
state.setting = await call("setting").catch(() => undefined); // watch says why
await recoverDrafts().catch((error) => update({ offline: messageOf(error) })); // and tries again
await followAddress();
addEventListener("focus", () => load(true)); // a cited file may have been edited meanwhile
void watch();

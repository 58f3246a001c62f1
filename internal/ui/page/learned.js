// What was learned, each beside the turn that it came from.
import * as act from "./actions.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { button, card, count, failure, highlight, link, more, opening } from "./parts.js";
import { edit } from "./saving.js";
import { state, update } from "./state.js";

/** @import { Case } from "./types.js" */

export function learned() {
  const { data, error } = state.learned;
  if (!data) return error && failure(error);
  if (data.total === 0) {
    return [
      h("h2", {}, "Nothing has been learned yet"),
      h("p", {}, h("code", {}, "memorize learn"), " turns your conversations into answers and rules."),
    ];
  }
  const key = (/** @type {string} */ name) => h("kbd", {}, name);
  const stop = Math.min(state.card, data.cases.length - 1);
  return [
    h("h2", {}, `${count(data.total, "learned record")}, ${data.waiting.toLocaleString()} not confirmed`),
    h("p", { className: "meta" }, key("↑"), key("↓"), "move", key("c"), "confirms", key("e"), "corrects",
      state.setting?.snapshot && [key("s"), "shares"], key("d"), "drops"),
    h("div", { id: "lessons", shown: () => focusLesson(stop) }, data.cases.map((one, i) => entry(one, i, i === stop))),
    data.cases.length < data.total && more(data.cases.length),
  ];
}

const lessons = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".lesson")]);

/** @param {number} index */
function focusLesson(index) {
  const all = lessons();
  all[Math.min(index, all.length - 1)]?.focus({ preventScroll: true });
}

/** @param {Element} node */
function isInSight(node) {
  const margin = 40;
  const { top, bottom } = node.getBoundingClientRect();
  const pane = node.closest("#pane")?.getBoundingClientRect();
  return pane !== undefined && bottom > pane.top + margin && top < pane.bottom - margin;
}

/** The keyboard stays with the record whatever others change, and goes on to the next after one of its own buttons.
 * @param {Case} entry @param {number} index @param {boolean} isStop */
function entry(entry, index, isStop) {
  const [shown] = entry.records;
  const canShare = shown.in === "personal" && Boolean(state.setting?.snapshot);
  /** @param {string} label @param {string} key @param {() => Promise<unknown>} action */
  const choice = (label, key, action) => button(label, async () => {
    state.card = index;
    await action();
    focusLesson(index);
  }, { key, "aria-keyshortcuts": key });
  const props = {
    key: shown.record.id + shown.in, className: "sides lesson", role: "group", "aria-label": `Learned record ${index + 1}`,
    tabIndex: isStop ? 0 : -1,
    onfocus: () => queueMicrotask(() => update({ card: index })), // drawing may be what has focused it
  };
  return h("div", props,
    card(shown, shown,
      !shown.record.learned?.confirmed && choice("Confirm", "c", () => act.settle("keep", "new_rule", [shown])),
      choice("Correct", "e", () => edit({ ...draftOf(shown), reason: "new_rule" })),
      canShare && choice("Share with the team", "s", () => act.move(shown, "team")),
      choice("Drop", "d", () => act.remove(shown))),
    source(entry));
}

/** @param {Case} entry */
export function source({ source: turn }) {
  if (!turn) return h("p", { className: "meta" }, "The turn that it came from is not on this machine.");
  return h("figure", { className: "source" },
    h("figcaption", {}, "From ", link(opening(turn.id, turn.in, turn.at), {}, `a conversation of ${turn.date}`),
      turn.branch && `, on ${turn.branch}`),
    h("p", { className: "text" }, highlight(turn.excerpt, turn.words)));
}

/** Moves among the learned records, or presses a button of one. It reports whether the key is one of these.
 * While no record in sight has the keyboard, such a key only gives it to one.
 * @param {KeyboardEvent} event @param {HTMLElement} at */
export function onLearnedKey({ key, repeat }, at) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!by && !/^[cesd]$/.test(key)) return false;
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".lesson, #more")]);
  const now = stops.findIndex((one) => one.contains(at) && (one.id === "more" || isInSight(one)));
  const pressed = stops[now]?.querySelector(`[aria-keyshortcuts="${key}"]`);
  if (now < 0) lessons().find(isInSight)?.focus();
  else if (by) stops[now + by]?.focus();
  else if (pressed instanceof HTMLElement && !repeat) pressed.click();
  return true;
}

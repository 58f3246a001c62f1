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
      key("s"), "shares", key("d"), "drops"),
    data.cases.map((one, i) => entry(one, i, i === stop)),
    data.cases.length < data.total && more(data.cases.length),
  ];
}

/** Its key is its place, so that the keyboard is on the next record once this one has left.
 * @param {Case} entry @param {number} index @param {boolean} isStop */
function entry(entry, index, isStop) {
  const [shown] = entry.records;
  const canShare = shown.in === "personal" && Boolean(state.setting?.snapshot);
  /** @param {string} label @param {string} key @param {() => unknown} action */
  const choice = (label, key, action) => button(label, action, { key, "aria-keyshortcuts": key });
  const props = {
    key: index, className: "sides lesson", role: "group", "aria-label": `Learned record ${index + 1}`,
    tabIndex: isStop ? 0 : -1,
    onfocus: () => queueMicrotask(() => update({ card: index })), // drawing may be what has focused it
    shown: (/** @type {HTMLElement} */ node) => isStop && node.focus({ preventScroll: true }),
  };
  return h("div", props,
    card(shown, shown,
      !shown.record.learned?.confirmed && choice("Confirm", "c", () => act.settle("keep", "new_rule", [shown])),
      choice("Correct", "e", () => {
        state.card = index;
        return edit({ ...draftOf(shown), reason: "new_rule" });
      }),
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
 * @param {KeyboardEvent} event @param {HTMLElement} at */
export function onLearnedKey({ key, repeat }, at) {
  const lesson = at.closest(".lesson");
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (by) {
    const all = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".lesson, #more")]);
    const now = all.findIndex((one) => one.contains(at));
    all[now < 0 ? Math.min(state.card, all.length - 1) : now + by]?.focus();
    return true;
  }
  const pressed = lesson?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (pressed instanceof HTMLElement && !repeat) pressed.click();
  return Boolean(pressed);
}

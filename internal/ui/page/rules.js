// The rules, and what they would do about a command.
import * as act from "./actions.js";
import { h } from "./dom.js";
import { draftOf, newDraft } from "./drafts.js";
import { loadAfterTyping } from "./load.js";
import { button, count, failure, link, opening, removedNames, tags, warning } from "./parts.js";
import { keepPlace, placeOf } from "./places.js";
import { edit } from "./saving.js";
import { isLoading, state } from "./state.js";

/** @import { Rules, Tried } from "./types.js" */

export function rules() {
  const { data, error } = state.rules;
  if (!data) return error && failure(error);
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    keepPlace("rules", { typed: target.value });
    loadAfterTyping();
  };
  return [
    h("div", { className: "caption" },
      h("h2", {}, count(data.rules.length, "rule")),
      button("New rule", () => edit(newDraft("rule")), { id: "new-rule" })),
    data.notice && warning(act.sentence(data.notice)),
    data.rules.length === 0
      ? h("p", { className: "meta" }, "A rule comes in every conversation, and can hold up the commands that it is about.")
      : h("label", {}, "Try a command ", h("small", {}, "it is not run"), h("textarea", {
        id: "command", rows: 1, value: placeOf("rules").typed, placeholder: "git push --force", spellcheck: false, oninput,
      })),
    h("p", { id: "verdict", role: "status" }, !isLoading(state.rules) && verdict(data)),
    h("ul", { id: "all-rules" }, data.rules.map(rule)),
  ];
}

/** @param {Rules} tried */
function verdict({ rules, command, unread }) {
  if (command.trim() === "") return "";
  if (unread) return "No command can be read in that, so no rule would hold it up.";
  const holding = rules.filter((one) => one.holds).length;
  if (holding > 0) return `${count(holding, "rule")} would hold it up.`;
  return rules.some((one) => one.reason) ? "It would run." : "It would run: no rule is about it.";
}

/** @param {Tried} tried */
function rule(tried) {
  const { record } = tried;
  const { before, unless, on } = record.rule ?? {};
  /** @param {string} word @param {string[]} [all] */
  const trigger = (word, all) => all && [word, all.map((one) => h("code", {}, one))];
  const isWaiting = record.learned && !record.learned.confirmed;
  return h("li", { key: record.id + tried.in, className: tried.holds ? "card holds" : "card" },
    h("div", { className: "meta" }, tags(record, tried), link(opening(record.id, tried.in), {}, tried.date),
      before && `held up ${count(record.held ?? 0, "command")}`),
    h("p", { className: "text" }, record.text),
    removedNames(record.removed),
    h("div", { className: "caption" },
      h("p", { className: "meta" }, trigger("before", before), trigger("unless", unless), trigger("on", on),
        !before && !on && "It comes when a conversation starts."),
      h("div", { className: "actions" },
        isWaiting && button("Confirm", () => act.settle("keep", "new_rule", [tried])),
        button("Edit", () => edit(draftOf(tried))),
        button("Delete", () => act.remove(tried)))),
    tried.reason && h("strong", {}, tried.reason));
}

// This project's conversations, by day and branch.
import { h } from "./dom.js";
import { go } from "./load.js";
import { button, count, failure, link, more, opening, removedNames } from "./parts.js";
import { state } from "./state.js";

/** @import { Conversation } from "./types.js" */

const maxFiles = 6;

export function timeline() {
  const { data, error } = state.timeline;
  const { branch, until } = state.view;
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => go({ until: target.value });
  const days = Map.groupBy(data?.conversations ?? [], (one) => one.date);
  return [
    h("div", { className: "caption" },
      h("h2", {}, branch ? `Conversations on ${branch}` : "Conversations"),
      branch && button("All branches", () => go({ branch: "" }), { id: "branches" }),
      h("label", { className: "until" }, "Up to", h("input", { id: "until", type: "date", value: until, onchange }))),
    error && failure(error),
    data && days.size === 0 && h("p", { className: "meta" },
      branch || until ? "There are none." : "None yet. “memorize import --history” takes in those that you have had."),
    [...days].map(([date, all]) => day(date, all)),
    data?.more && more(data.conversations.length),
  ];
}

/** @param {string} date @param {Conversation[]} all */
function day(date, all) {
  const weekday = date !== "undated" && new Date(`${date}T12:00`).toLocaleDateString("en", { weekday: "long" });
  return h("section", { key: date, className: "case day" },
    h("h3", {}, date, " ", h("small", {}, weekday)),
    [...Map.groupBy(all, (one) => one.branch)].map(([branch, those]) => h("div", { key: branch, className: "branch" },
      h("h4", {}, branch ? link({ branch }, {}, branch) : "No branch"),
      h("ul", {}, those.map(conversation)))));
}

/** @param {Conversation} conversation */
function conversation({ id, title, outcome, turns, files = [], removed }) {
  return h("li", { key: id }, link(opening(id), { className: "row" },
    h("strong", {}, title),
    h("span", { className: "excerpt" }, outcome),
    h("span", { className: "meta" }, count(turns, "turn"), files.slice(0, maxFiles).map((file) => h("code", {}, file)),
      files.length > maxFiles && `and ${files.length - maxFiles} more`),
    removedNames(removed?.slice(0, maxFiles))));
}

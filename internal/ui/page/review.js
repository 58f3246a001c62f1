// The queue of records that need a look.
import * as act from "./actions.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { source } from "./learned.js";
import { button, card, count, doubts, failure, more, warning } from "./parts.js";
import { edit, merge } from "./saving.js";
import { state } from "./state.js";

/** @import { Case, Shown } from "./types.js" */

/** @type {Record<string, string>} */
const titles = {
  disputed: "Edited in two ways",
  similar: "Nearly the same, and perhaps at odds",
  stale: "Its code has changed",
  on_no_branch: "No branch holds it any more",
  new_rule: "A learned rule, which holds up no command yet",
  worth_sharing: "A learned answer that has come in later conversations",
};

export function review() {
  const { data, error } = state.review;
  if (!data) return error ? failure(error) : h("p", { className: "empty" }, "Looking through the records…");
  return [
    h("h2", {}, data.total === 0 ? "Nothing needs a review" : `${count(data.total, "case")} to review`),
    data.notice && warning(data.notice),
    data.total === 0 && h("p", { className: "meta" },
      "Records come here when they are disputed, nearly the same, stale, on no branch, or newly learned."),
    data.cases.map(entry),
    data.cases.length < data.total && more(data.cases.length),
  ];
}

/** @param {Case} entry */
function entry(entry) {
  const { reason, records } = entry;
  return h("section", { className: "case", key: reason + records.map((shown) => shown.record.id).join() },
    h("h3", {}, titles[reason]),
    records.length === 1 ? alone(entry) : rivals(records));
}

/** @param {Shown[]} all */
function rivals(all) {
  return [
    h("div", { className: "sides" }, all.map((shown, i) => card(shown, all[i === 0 ? 1 : 0],
      button("Keep only this", () => act.settle("forget", "", all.toSpliced(i, 1))),
      button("Edit", () => edit(draftOf(shown)))))),
    h("div", { className: "actions" },
      button(all.length === 2 ? "Keep both" : "Keep all", () => act.settle("keep", "", all)),
      button("Merge", () => merge(all))),
  ];
}

/** @type {Record<string, string>} */
const keeping = { stale: "Still true", on_no_branch: "Restore", new_rule: "Confirm", worth_sharing: "Keep personal" };

/** @param {Case} entry */
function alone(entry) {
  const { reason, records: [shown] } = entry;
  return h("div", { className: "sides" },
    card(shown, shown,
      reason === "worth_sharing" && button("Share", () => act.settle("share", reason, [shown])),
      button(keeping[reason], () => act.settle("keep", reason, [shown])),
      reason !== "on_no_branch" && button("Edit", () => edit({ ...draftOf(shown), reason })),
      button("Delete", () => act.remove(shown))),
    reason === "stale" ? doubts(shown) : entry.source && source(entry));
}

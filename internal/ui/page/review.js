// The queue of records that need a look.
import * as act from "./actions.js";
import { h } from "./dom.js";
import { draftOf } from "./drafts.js";
import { showMore } from "./load.js";
import { button, codeNow, contrast, count, failure, link, opening, tags, warning } from "./parts.js";
import { state } from "./state.js";

/** @import { Child } from "./dom.js" */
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
      "Records come here when they are disputed, nearly the same, stale, or on no branch."),
    data.cases.map(entry),
    data.cases.length < data.total && button("Show more", showMore, { id: "more" }),
  ];
}

/** @param {Case} entry */
function entry({ reason, records }) {
  const [first] = records;
  const isSingle = records.length === 1;
  /** @param {Shown} shown @param {number} i */
  const rival = (shown, i) => card(shown, records[i === 0 ? 1 : 0].record.text,
    button("Keep only this", () => act.keepOnly(shown, records)),
    button("Edit", () => act.edit(draftOf(shown))));
  return h("section", { className: "case", key: reason + records.map((shown) => shown.record.id).join() },
    h("h3", {}, titles[reason]),
    h("div", { className: "sides" }, isSingle ? alone(first, reason) : records.map(rival)),
    !isSingle && h("div", { className: "actions" },
      button(records.length === 2 ? "Keep both" : "Keep all", () => act.keepAll(records)),
      button("Merge", () => act.merge(records))));
}

/** @param {Shown} shown @param {string} reason */
function alone(shown, reason) {
  const forget = button("Delete", () => act.remove(shown));
  if (reason === "new_rule") return card(shown, "", button("Confirm", () => act.decide(shown, reason, "keep")), forget);
  if (reason === "worth_sharing") {
    return card(shown, "", button("Share", () => act.decide(shown, reason, "share")),
      button("Keep personal", () => act.decide(shown, reason, "keep")), forget);
  }
  if (reason !== "stale") return card(shown, "", button("Restore", () => act.restore(shown)), forget);
  return [
    card(shown, "",
      button("Still true", () => act.confirm(shown)),
      button("Edit", () => act.edit({ ...draftOf(shown), confirms: true })),
      forget),
    h("div", { className: "code" }, h("p", { className: "meta" }, shown.record.stale?.join("; ")),
      codeNow(shown.record.code ?? [])),
  ];
}

/** @param {Shown} shown @param {string} other the text to set it against @param {...Child} buttons */
function card({ record, in: store, date }, other, ...buttons) {
  const facts = [record.edited_by ?? record.author, date].filter(Boolean).join(" · ");
  return h("div", { className: "card", key: record.id + store },
    h("div", { className: "meta" }, tags({ kind: record.kind, pinned: record.pinned }, store),
      link(opening(record.id, store), {}, facts)),
    record.question && h("strong", {}, record.question),
    h("p", { className: "text" }, contrast(record.text, other)),
    h("div", { className: "actions" }, ...buttons));
}

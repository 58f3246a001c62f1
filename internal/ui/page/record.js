// One record or conversation, drawn whole.
import * as act from "./actions.js";
import { h } from "./dom.js";
import {
  button, codeNow, count, difference, failure, highlight, link, markup, rowLink, section, tags, warning, when, whereIs,
} from "./parts.js";
import { isLoading, state, update } from "./state.js";

/** @import { Detail, Markup, Step, Turn } from "./types.js" */

export function reader() {
  const { data, error } = state.detail;
  if (!data) return error && failure(error);
  const { record } = data;
  const heading = record.title ?? record.question;
  // While another record is on its way, this one's buttons must not act.
  return h("article", { id: "record", inert: isLoading(state.detail) },
    error ? gone(data, error) : toolbar(data),
    h("div", { className: "meta" },
      tags(record, data.in),
      h("span", {}, record.kind !== "session" && [link({ topic: record.topic }, {}, record.topic), " · "], data.date)),
    h("h2", { className: heading ? "" : "unseen" }, highlight(heading ?? "A note", data.words)),
    state.movedOn && warning("This record was changed just now. Its history, below, shows how."),
    record.on_no_branch && warning("No branch holds this record any more.", button("Restore", () => act.restore(data))),
    record.stale && warning(`Stale: ${record.stale.join("; ")}.`,
      button("Still true", () => act.confirm(data), { id: "confirm" })),
    record.disputed && warning("Disputed: it was edited in two ways.", link({ tab: "review" }, {}, "Review")),
    data.turns ? data.turns.map((one) => turn(one, data)) : body(record.text, data.body, data.words),
    record.code && section("The code now", codeNow(record.code)),
    data.rivals.length > 0 && section("The other edit", h("ul", {}, data.rivals.map((row) => rowLink(row)))),
    data.sources.length > 0 && section("Sources", h("ul", {}, data.sources.map((row) => rowLink(row)))),
    section("Details", facts(data)),
    data.history.length > 0 && section("History",
      h("ol", { className: "history" }, data.history.map((one) => step(one, data)))));
}

/** @param {Detail} detail @param {string} error */
function gone(detail, error) {
  if (!error.includes("is deleted")) return failure(error);
  const label = detail.in === "team" ? "Restore for the team" : "Restore";
  return warning("This record has been deleted.", button(label, () => act.restore(detail)));
}

/** @param {Detail} detail */
function toolbar(detail) {
  const { record } = detail;
  const isRecord = record.kind !== "session";
  const canMove = isRecord && Boolean(state.setting?.snapshot) && state.setting?.has_personal && !record.from_project;
  return h("div", { className: "actions toolbar" },
    isRecord && button("Edit", () => act.editRecord(detail), { id: "edit" }),
    button(record.pinned ? "Unpin" : "Pin", () => act.pin(detail), { id: "pin" }),
    canMove && (detail.in === "team"
      ? button("Take back", () => act.move(detail, "personal"), { id: "share" })
      : button("Share with the team", () => act.move(detail, "team"), { id: "share" })),
    button(record.muted ? "Unmute" : "Mute", () => act.mute(record.id, !record.muted), { id: "mute" }),
    button("Raw", () => update({ raw: !state.raw }), { id: "raw", "aria-pressed": String(state.raw) }),
    button("Copy", () => act.copy(record.text), { id: "copy" }),
    button("Delete", () => act.remove(detail), { id: "delete" }));
}

/** @param {string} text @param {Markup[]} rendered @param {string[]} words */
function body(text, rendered, words) {
  if (state.raw) return h("pre", { className: "raw" }, highlight(text, words));
  return h("div", { className: "markdown" }, markup(rendered, words));
}

/** @param {Turn} turn @param {Detail} detail */
function turn(turn, { at, words }) {
  const facts = [turn.date, turn.rewound && "rewound", turn.branch && `on ${turn.branch}`, turn.files && `changed ${turn.files.join(", ")}`];
  const shown = (/** @type {HTMLElement} */ node) => turn.id === at && node.scrollIntoView();
  return h("section", { key: turn.id, className: "turn", "aria-current": String(turn.id === at), shown },
    h("h3", {}, `Turn ${turn.number}`, h("small", {}, ` ${facts.filter(Boolean).join(" · ")}`)),
    turn.messages.map((message) => h("div", { className: message.user ? "said you" : "said" },
      h("small", {}, message.user ? "You" : "Agent"),
      body(message.text, message.body, words))),
    h("div", { className: "actions" },
      button("Keep as a note", () => act.keepTurn(turn, false)),
      button("Keep as an answer", () => act.keepTurn(turn, true))));
}

/** @param {Detail} detail */
function facts({ record, in: store, sources }) {
  const all = {
    Kept: whereIs(record.kind === "session" ? "personal" : store, record.project),
    Cites: record.files?.map((f) => (f.lines ? `${f.path}:${f.lines}` : f.path)).join("\n"),
    "Imported from": record.imported_from,
    Answers: sources.length === 0 && record.source_questions?.join("\n"),
    Written: record.edited_at
      && [record.author, record.created_at && when(record.created_at)].filter(Boolean).join(", "),
    Edited: record.edited_at && `${record.edited_by}, ${when(record.edited_at)}`,
    Author: !record.edited_at && record.author,
    "Given to agents": count(record.uses ?? 0, "time"),
    Metadata: record.metadata && JSON.stringify(record.metadata),
    Id: record.id,
  };
  return h("dl", {}, Object.entries(all).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]));
}

/** @param {Step} step @param {Detail} detail */
function step({ time, action, author, undone, lines, before }, detail) {
  return h("li", { key: time },
    h("strong", {}, action), author && ` by ${author}`, time && `, ${when(time)}`, undone && " (undone)",
    lines.length > 0 && difference(lines),
    before && button("Restore the version before this", () => act.revert(detail, before)));
}

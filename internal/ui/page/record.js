// One record or conversation, drawn whole.
import * as act from "./actions.js";
import { h } from "./dom.js";
import {
  button, count, difference, doubts, failure, highlight, link, markup, removedNames, rowLink, section, tags, warning,
  when, whereIs,
} from "./parts.js";
import { editRecord, keepMessage } from "./saving.js";
import { isLoading, state, update } from "./state.js";

/** @import { Child } from "./dom.js" */
/** @import { Detail, Markup, Step, Turn } from "./types.js" */

/** @param {Child} back the link to the list */
export function reader(back) {
  const { data, error } = state.detail;
  if (!data) return [back, error && failure(error)];
  const { record } = data;
  const heading = record.title ?? record.question;
  // While another record is on its way, this one's buttons must not act.
  return h("article", { id: "record", inert: isLoading(state.detail) },
    h("div", { className: "actions toolbar" }, back, data.deleted ? gone(data) : toolbar(data)),
    h("div", { className: "meta" },
      tags(record, data),
      h("span", {}, record.kind !== "session" && [link({ topic: record.topic }, {}, record.topic), " · "], data.date)),
    h("h2", { className: heading ? "" : "unseen" }, highlight(heading ?? "A note", data.words)),
    record.outcome && h("p", { className: "meta" }, record.outcome),
    warnings(data),
    data.turns ? data.turns.map((one) => turn(one, data)) : body(record.text, data.body ?? [], data.words),
    !data.turns && (record.stale ?? record.removed) && section("The code now", doubts(data)),
    data.rivals.length > 0 && section("The other edit", h("ul", {}, data.rivals.map((row) => rowLink(row)))),
    data.sources.length > 0 && section("Sources", h("ul", {}, data.sources.map((row) => rowLink(row)))),
    section("Details", facts(data)),
    data.history.length > 0 && section("History",
      h("ol", { className: "history" }, data.history.map((one) => step(one, data)))));
}

/** @param {Detail} detail */
function warnings(detail) {
  const { record } = detail;
  if (detail.deleted) return [];
  const changes = [...record.stale ?? [], ...(record.removed ?? []).map(({ name }) => `${name} has been removed`)];
  return [
    state.movedOn && warning("This record was changed just now. Its history, below, shows how."),
    record.on_no_branch && warning("No branch holds this record any more.", button("Restore", () => act.restore(detail))),
    detail.code && warning(`Stale: ${changes.join("; ")}.`,
      button("Still true", () => act.settle("keep", "stale", [detail]), { id: "confirm" })),
    record.disputed && warning("Disputed: it was edited in two ways.", link({ tab: "review" }, {}, "Review")),
    record.rule && record.learned && !record.learned.confirmed && warning("It holds up no command until you confirm it.",
      button("Confirm", () => act.settle("keep", "new_rule", [detail]))),
  ];
}

/** @param {Detail} detail */
function gone(detail) {
  const what = detail.turns ? count(detail.turns.length, "turn") : "it";
  const label = detail.in === "team" && !detail.turns ? "Restore it for the team" : `Restore ${what}`;
  return warning("This has been deleted.", button(label, () => act.restore(detail), { id: "restore" }));
}

/** @param {Detail} detail */
function toolbar(detail) {
  const { record, turns } = detail;
  const canMove = !turns && Boolean(state.setting?.snapshot) && state.setting?.has_personal && !record.from_project;
  return [
    !turns && button("Edit", () => editRecord(detail), { id: "edit" }),
    !turns && button(record.pinned ? "Unpin" : "Pin", () => act.pin(detail), { id: "pin" }),
    canMove && (detail.in === "team"
      ? button("Take back", () => act.move(detail, "personal"), { id: "share" })
      : button("Share with the team", () => act.move(detail, "team"), { id: "share" })),
    button(record.muted ? "Unmute" : "Mute", () => act.mute(record.id, !record.muted), { id: "mute" }),
    button("Raw", () => update({ raw: !state.raw }), { id: "raw", "aria-pressed": String(state.raw) }),
    button("Copy", () => act.copy(record.text), { id: "copy" }),
    button(turns && turns.length > 1 ? `Delete all ${turns.length} turns…` : "Delete", () => act.remove(detail), { id: "delete" }),
  ];
}

/** @param {string} text @param {Markup[]} rendered @param {string[]} words */
function body(text, rendered, words) {
  if (state.raw) return h("pre", { className: "raw" }, highlight(text, words));
  return h("div", { className: "markdown" }, markup(rendered, words));
}

/** @param {Turn} turn @param {Detail} detail */
function turn(turn, detail) {
  const facts = [turn.date, turn.rewound && "rewound", turn.branch && `on ${turn.branch}`, turn.files && `changed ${turn.files.join(", ")}`];
  return h("section", { key: turn.id, className: "turn", "aria-current": String(turn.id === detail.at) },
    h("div", { className: "caption" },
      h("h3", {}, `Turn ${turn.number}`, h("small", {}, ` ${facts.filter(Boolean).join(" · ")}`)),
      !detail.deleted && button(turn.pinned ? "Unpin this turn" : "Pin this turn", () => act.pinTurn(detail, turn), { className: "pin" }),
      !detail.deleted && button("Delete this turn", () => act.removeTurn(detail, turn.id), { className: "drop" })),
    removedNames(turn.removed),
    turn.messages.map((message, i) => h("div", { className: message.user ? "said you" : "said" },
      h("div", { className: "caption" },
        h("small", {}, message.user ? "You" : "Agent"),
        button("Keep as a note", () => keepMessage(turn, i, "note")),
        !message.user && button("Keep as an answer", () => keepMessage(turn, i, "answer"))),
      body(message.text, message.body, detail.words))));
}

/** @param {Detail} detail */
function facts({ record, in: store, sources }) {
  const all = {
    Kept: whereIs(record.kind === "session" ? "personal" : store, record.project),
    Before: record.rule?.before?.join("\n"),
    Unless: record.rule?.unless?.join("\n"),
    On: record.rule?.on?.join("\n"),
    "Held up": record.rule?.before && count(record.held ?? 0, "command"),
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
function step(step, detail) {
  const { name, time, action, author, undone, lines, before } = step;
  return h("li", { key: name },
    h("strong", {}, action), author && ` by ${author}`, time && `, ${when(time)}`, undone && " (undone)",
    lines.length > 0 && difference(lines),
    before && !detail.deleted && button("Restore the version before this", () => act.revert(detail, step)));
}

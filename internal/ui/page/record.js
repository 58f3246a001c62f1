// One record, drawn whole.
import { el, tag } from "./dom.js";
import { kindNames, rowButton } from "./list.js";

/**
 * @typedef {{id: string, kind: string, topic: string, title?: string, question?: string, text: string, created_at?: string, author?: string,
 *   pinned?: boolean, merged?: boolean, stale?: string[], files?: {path: string, lines?: string}[],
 *   source_questions?: string[], metadata?: object}} Stored
 * @typedef {{time: string, action: string, author: string, undone?: boolean,
 *   records: {effect: string, question?: string, text: string}[]}} Change
 * @typedef {{record: Stored, html: string, where: string, sources: import("./list.js").Row[], history: Change[]}} Detail
 */

/** @param {string} time */
const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} title @param {Element} body */
export const part = (title, body) => body.childElementCount > 0 && el("section", {}, el("h3", { className: "part" }, title), body);

/** @param {Change} change */
function changeItem(change) {
  const earlier = change.action === "add" ? [] : change.records.filter((r) => r.effect === "removed");
  return el("li", {}, el("strong", {}, change.action), ` by ${change.author}, ${when(change.time)}`, change.undone && " (undone)",
    ...earlier.map((r) => el("p", {}, `Before: ${r.text.length > 400 ? `${r.text.slice(0, 400)}…` : r.text}`)));
}

/** @param {Detail} detail @param {Record<"edit" | "pin" | "remove" | "confirm", () => unknown>} on */
export function drawRecord({ record, html, where, sources, history }, on) {
  // The server renders the Markdown, and leaves no HTML of the record's own in it.
  const body = el("div", { className: "markdown", innerHTML: html });
  for (const link of body.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  const facts = Object.entries({
    Project: where,
    Cites: record.files?.map((f) => (f.lines ? `${f.path}:${f.lines}` : f.path)).join("\n"),
    Answers: sources.length === 0 && record.source_questions?.join("\n"),
    Author: record.author,
    Metadata: record.metadata && JSON.stringify(record.metadata),
    Id: record.id,
  }).flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : []));
  const heading = record.title ?? record.question;
  return el("div", {},
    el("div", { className: "meta" }, tag(kindNames[record.kind]), record.pinned && tag("Pinned", "on"), record.merged && tag("Merged"),
      el("span", {}, `${record.topic} · ${record.created_at ? when(record.created_at) : "undated"}`)),
    heading && el("h2", {}, heading),
    record.stale && el("div", { className: "warning" }, `Stale: ${record.stale.join("; ")}.`, el("button", { id: "confirm", onclick: on.confirm }, "Still true")),
    body,
    el("div", { className: "actions" },
      record.kind !== "session" && el("button", { id: "edit", onclick: on.edit }, "Edit"),
      el("button", { id: "pin", onclick: on.pin }, record.pinned ? "Unpin" : "Pin"),
      el("button", { id: "delete", onclick: on.remove }, "Delete")),
    part("Sources", el("ul", {}, ...sources.map(rowButton))),
    part("Details", el("dl", {}, ...facts)),
    part("History on this machine", el("ul", { className: "history" }, ...history.map(changeItem))));
}

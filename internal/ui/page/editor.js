// The form for a draft.
import { h } from "./dom.js";
import { isTyped, touched } from "./drafts.js";
import { button, difference, doubts, warning, whereIs } from "./parts.js";
import * as act from "./saving.js";
import { state } from "./state.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Conflict } from "./types.js" */
/** @typedef {{target: HTMLInputElement}} Input */

/** @param {Draft} draft */
function titleOf(draft) {
  const what = draft.fields.rule ? "rule" : "record";
  if (draft.merges) return "Merge the records";
  return draft.id ? `Edit the ${what}` : `A new ${what}`;
}

/** @param {Draft} draft @param {"question" | "text" | "topic" | "files" | "before" | "unless" | "on"} id
 * @param {string} label @param {string} hint @param {object} props */
function field(draft, id, label, hint, props = { rows: 2 }) {
  return h("label", { key: id }, `${label} `, h("small", {}, hint), h(id === "topic" ? "input" : "textarea", {
    id, value: draft.fields[id], autocomplete: "off", readOnly: state.saving === draft.name, ...props,
    oninput: (/** @type {Input} */ { target }) => act.type(draft, { [id]: target.value }),
  }));
}

/** @param {Draft} draft @param {"pinned" | "rule"} id @param {string} label */
function checkbox(draft, id, label) {
  return h("label", { key: id, className: "check" }, h("input", {
    id, type: "checkbox", checked: draft.fields[id],
    onchange: (/** @type {Input} */ { target }) => act.type(draft, { [id]: target.checked }),
  }), label);
}

/** @param {Draft} draft */
export function editor(draft) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    return act.save(draft);
  };
  const place = state.conflict?.now?.in ?? draft.fields.place;
  const isNew = !draft.merges && !draft.id;
  const stale = act.staleOf(draft);
  const shown = (/** @type {HTMLElement} */ form) =>
    /** @type {HTMLElement} */ (form.querySelector(isNew ? "textarea" : "#text")).focus();
  return h("form", { id: "editor", key: draft.name, onsubmit, shown },
    h("h2", {}, titleOf(draft)),
    state.conflict && conflict(state.conflict, draft),
    draft.publishes && warning("One of these records is only yours. All that you save here goes to the team."),
    isRedacted(draft) && warning("A secret in this draft was replaced with [REDACTED]."),
    stale && [h("p", { className: "meta" }, "Saving says that the record is true of this code."), doubts(stale)],
    draft.reason === "new_rule" && h("p", { className: "meta" }, "Saving confirms it too."),
    lostQuestions(draft),
    draft.merges && draft.kind === "rule" && h("p", { className: "meta" },
      "It gets the triggers of all these rules, and only the exemptions that they share."),
    act.takesQuestion(draft) && field(draft, "question", "Question", "leave it empty for a note"),
    field(draft, "text", "Text", "Markdown", { rows: draft.fields.rule ? 4 : 10, required: true }),
    !draft.merges && triggers(draft),
    field(draft, "topic", "Topic", "", { list: "known", placeholder: "general" }),
    h("datalist", { id: "known" }, state.list.data?.counts.topics.map(({ name }) => h("option", { value: name }))),
    !draft.merges && [
      field(draft, "files", "Cited code", "one on each line: path, or path:10-30"),
      (!draft.fields.rule || draft.start.pinned || draft.fields.pinned) && checkbox(draft, "pinned", "Pin it, so that every conversation starts with it"),
    ],
    isNew ? places(draft) : h("p", { className: "meta" }, place === "team" ? whereIs("team") : "Only on this machine"),
    h("div", { className: "actions" },
      h("button", { id: "save", className: "primary" }, state.saving === draft.name ? "Saving…" : "Save"),
      button(isTyped(draft) ? "Discard the draft" : "Cancel", () => act.discard(draft), { id: "cancel" })));
}

/** @param {Draft} draft */
function triggers(draft) {
  const { rule, question } = draft.fields;
  if (draft.kind === "knowledge" || question !== "" && !rule) return [];
  return [
    checkbox(draft, "rule", "It is a rule, which says how to work"),
    rule && h("div", { className: "sides" },
      field(draft, "before", "Before", "a command on each line", { rows: 2, placeholder: "gh pr create" }),
      field(draft, "unless", "Unless", "it has these words", { rows: 2, placeholder: "--draft" }),
      field(draft, "on", "On", "these files", { rows: 2, placeholder: "**/*_test.go" })),
  ];
}

/** @param {Draft} draft */
function lostQuestions(draft) {
  const kept = act.takesQuestion(draft) ? draft.fields.question : "";
  const lost = [...new Set(draft.questions)].filter((question) => !kept.includes(question));
  return lost.map((question) => warning(`This question goes with its record: “${question}”`));
}

/** @param {Draft} draft */
function places(draft) {
  const all = {
    team: state.setting?.snapshot && `The team: it goes into ${state.setting.snapshot}`,
    personal: state.setting?.has_personal && "Only you, in this project",
    global: state.setting?.has_personal && "Only you, in all your projects",
  };
  return h("fieldset", {}, h("legend", {}, "Who gets it"),
    Object.entries(all).map(([place, label]) => label && h("label", { key: place, className: "check" }, h("input", {
      id: place, type: "radio", name: "place", checked: draft.fields.place === place,
      onchange: () => act.type(draft, { place }),
    }), label)));
}

/** @param {Draft} draft */
function isRedacted({ fields, start }) {
  const [now, before] = [fields, start].map((all) => JSON.stringify(all).split("[REDACTED]").length);
  return now > before;
}

/** @param {Conflict} conflict @param {Draft} draft */
function conflict(conflict, draft) {
  const { now, lines = [] } = conflict;
  const shown = (/** @type {HTMLElement} */ node) => node.focus();
  const props = { id: "conflict", role: "group", "aria-label": "A conflict", tabIndex: -1, shown };
  if (!now) {
    return h("div", props,
      warning("This record was deleted while you were editing it, or is not on this git branch."),
      h("div", { className: "actions" },
        button("Save mine as a new record", () => act.saveAsNew(draft), { id: "both" }),
        button("Discard mine", () => act.discard(draft), { id: "theirs" })));
  }
  const publishes = now.in === "team" && draft.fields.place !== "team";
  const { text, question } = touched(draft);
  const hasOwnText = !draft.merges && (text ?? question) !== undefined;
  return h("div", props,
    warning(`${now.record.edited_by ?? "Someone"} changed this record while you were editing it. `,
      "Theirs is marked −, and yours +."),
    publishes && warning("It is shared with the team now. Saving over it shares your text too."),
    now.in === "personal" && draft.in === "team" && warning("It has been taken back from the team."),
    difference(lines),
    h("div", { className: "actions" },
      button(`Save mine over theirs${publishes ? ", for the team" : ""}`, () => act.save(draft, conflict),
        { id: "mine" }),
      hasOwnText && button("Keep both", () => act.keepBoth(draft, now), { id: "both" }),
      button("Keep theirs, and discard mine", () => act.discard(draft), { id: "theirs" })));
}

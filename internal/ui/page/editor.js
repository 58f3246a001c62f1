// The form for a draft.
import * as act from "./actions.js";
import { h } from "./dom.js";
import { isTyped, touched } from "./drafts.js";
import { button, difference, warning, whereIs } from "./parts.js";
import { state } from "./state.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Conflict } from "./types.js" */
/** @typedef {{target: HTMLInputElement}} Input */

/** @param {Draft} draft */
export function titleOf(draft) {
  if (draft.merges) return "Merge the records";
  return draft.id ? "Edit the record" : "A new record";
}

/** @param {Draft} draft */
export function editor(draft) {
  const isSaving = state.saving === draft.name;
  /** @param {string} tag @param {"question" | "text" | "topic" | "files"} id
   * @param {string} label @param {string} hint @param {object} props */
  const field = (tag, id, label, hint, props) => h("label", { key: id }, `${label} `, h("small", {}, hint), h(tag, {
    id, value: draft.fields[id], autocomplete: "off", readOnly: isSaving, ...props,
    oninput: (/** @type {Input} */ { target }) => act.type(draft, { [id]: target.value }),
  }));
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    return act.save(draft);
  };
  const place = state.conflict?.now?.in ?? draft.fields.place;
  const isWhole = !draft.merges;
  const isNew = isWhole && !draft.id;
  const shown = (/** @type {HTMLElement} */ form) =>
    /** @type {HTMLElement} */ (form.querySelector(isNew ? "input" : "#text")).focus();
  return h("form", { id: "editor", key: draft.name, onsubmit, shown },
    h("h2", {}, titleOf(draft)),
    state.conflict && conflict(state.conflict, draft),
    draft.publishes && warning("One of these records is only yours. All that you save here goes to the team."),
    isRedacted(draft) && warning("A secret in this draft was replaced with [REDACTED]."),
    isWhole && draft.kind !== "knowledge" && field("input", "question", "Question", "leave it empty for a note", {}),
    field("textarea", "text", "Text", "Markdown", { rows: 10, required: true }),
    isWhole && [
      field("input", "topic", "Topic", "", { list: "known", placeholder: "general" }),
      h("datalist", { id: "known" }, state.list.data?.counts.topics.map(({ name }) => h("option", { value: name }))),
      field("textarea", "files", "Cited code", "one on each line: path, or path:10-30", { rows: 2 }),
      h("label", { className: "check" }, h("input", {
        id: "pinned", type: "checkbox", checked: draft.fields.pinned,
        onchange: (/** @type {Input} */ { target }) => act.type(draft, { pinned: target.checked }),
      }), "Pin it, so that every conversation starts with it"),
    ],
    isNew ? places(draft) : h("p", { className: "meta" }, place === "team" ? whereIs("team") : "Only on this machine"),
    h("div", { className: "actions" },
      h("button", { id: "save", className: "primary" }, isSaving ? "Saving…" : "Save"),
      button(isTyped(draft) ? "Discard the draft" : "Cancel", () => act.discard(draft), { id: "cancel" })));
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
      button("Keep theirs", () => act.discard(draft), { id: "theirs" })));
}

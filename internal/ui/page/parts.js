// What several views draw alike.
import { sentence } from "./actions.js";
import { h } from "./dom.js";
import { go, load, showMore } from "./load.js";
import { addressOf, state } from "./state.js";

/** @import { Child } from "./dom.js" */
/** @import { Line, Marks, Markup, Removed, Row, Shown, Store } from "./types.js" */

/** @type {Record<string, string>} */
export const names = {
  qa: "Answer", knowledge: "Knowledge", note: "Note", rule: "Rule", session: "Conversation", team: "Team", personal: "Only you",
};

/** @param {string} text @param {string} [style] */
export const tag = (text, style = "") => h("span", { className: `tag ${style}` }, text);

/** @param {string} label @param {() => unknown} onclick @param {object} [props] */
export const button = (label, onclick, props = {}) => h("button", { type: "button", onclick, ...props }, label);

/** @param {string} title @param {...Child} children */
export const section = (title, ...children) => h("section", { key: title }, h("h3", {}, title), ...children);

/** @param {...Child} children */
export const warning = (...children) => h("div", { className: "warning" }, ...children);

/** @param {string} error */
export const failure = (error) => warning(sentence(error), button("Try again", () => load(true)));

/** @param {number} shown how many entries there are now */
export const more = (shown) => button("Show more", () => showMore(shown), { id: "more" });

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} time */
export const when = (time) =>
  new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }); // as ISO 8601

/** A link stays on the page, unless a key asks for a new tab.
 * @param {Partial<import("./state.js").View>} view @param {object} props @param {...Child} children */
export function link(view, props, ...children) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return undefined;
    event.preventDefault();
    return go(view);
  };
  return h("a", { href: addressOf(view), onclick, ...props }, ...children);
}

/** @param {string} id @param {string} [store] @param {number} [at] */
export const opening = (id, store = "", at = 0) => ({ tab: "", id, in: store, at: String(at || ""), edit: "" });

/** @param {string} text @param {string[]} words @returns {Child} */
export function highlight(text, words) {
  if (words.length === 0) return text;
  const quoted = words.toSorted((a, b) => b.length - a.length).map((word) => word.replace(/[^\p{L}\p{N}_-]/gu, "."));
  // Within a word, a match must begin at a capital, as in camelCase.
  const parts = text.split(new RegExp(`((?:(?<![a-zA-Z])|(?![a-z]))(?:${quoted.join("|")})(?![a-z]))`, "u"));
  return parts.map((part, i) => (i % 2 === 1 ? h("mark", {}, part) : part));
}

/** @param {Markup[]} all @param {string[]} words @returns {Child} */
export function markup(all, words = []) {
  return all.map((node) => {
    if (typeof node === "string") return highlight(node, words);
    const props = node.href ? { href: node.href, target: "_blank", rel: "noreferrer" } : { className: node.class };
    const element = h(node.tag, { ...props, "data-match": node.match }, markup(node.children ?? [], words));
    return node.tag === "table" ? h("div", { className: "wide", tabIndex: 0 }, element) : element;
  });
}

/** @param {Marks & {kind: string}} marks @param {{in: Store, global?: boolean}} place */
export function tags(marks, place) {
  return [
    tag(names[marks.kind]),
    marks.kind !== "session" && tag(names[place.in], place.in),
    place.global && tag("All your projects", "team"),
    marks.learned && tag(marks.learned.confirmed ? "Learned, confirmed" : "Learned"),
    marks.pinned && tag("Pinned"),
    marks.muted && tag("Muted"),
    marks.stale && tag("Stale", "doubt"),
    marks.removed && tag("Names removed code", "doubt"),
    marks.disputed && tag("Disputed", "doubt"),
  ];
}

/** @param {Removed[]} [all] */
export function removedNames(all = []) {
  return all.map(({ name, commit, at }) => h("p", { className: "removed" },
    h("code", {}, name), ` was removed in ${commit.slice(0, 7)} on ${when(at).slice(0, 10)}`));
}

/** @param {Row} row @param {object} [props] */
export function rowLink(row, props = {}) {
  const facts = [row.kind !== "session" && row.topic, row.date, row.from_project].filter(Boolean).join(" · ");
  return h("li", { key: row.id + row.in },
    link(opening(row.id, row.in, row.at), { className: "row", ...props },
      row.title && h("strong", {}, highlight(row.title, row.words)),
      h("span", { className: "excerpt" }, highlight(row.excerpt, row.words)),
      h("span", { className: "meta" }, tags(row, row), h("span", {}, facts))));
}

/** Marks the words between what two texts have in common at their start and end.
 * @param {string} text @param {string} other @returns {Child} */
export function contrast(text, other) {
  const [own, theirs] = [text, other].map((whole) => whole.split(/(\s+)/));
  let start = 0;
  while (start < own.length && own[start] === theirs[start]) start++;
  let end = 0;
  while (end < Math.min(own.length, theirs.length) - start && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const differing = own.slice(start, own.length - end).join("");
  if (differing === "" || differing === text) return text;
  return [own.slice(0, start).join(""), h("mark", {}, differing), own.slice(own.length - end).join("")];
}

/** @param {Line[]} lines */
export function difference(lines) {
  return h("div", { className: "difference" }, lines.map(({ sign, text }, i) => {
    if (sign === " ") return h("div", {}, `  ${text}`);
    const partner = lines[sign === "-" ? i + 1 : i - 1];
    const isPair = partner && partner.sign !== " " && partner.sign !== sign;
    return h(sign === "-" ? "del" : "ins", {}, `${sign} `, isPair ? contrast(text, partner.text) : text);
  }));
}

/** Shows all that "Still true" vouches for. @param {Shown} shown */
export function doubts({ record }) {
  return h("div", { className: "code" },
    record.stale?.map((change) => h("p", { className: "meta" }, change)),
    removedNames(record.removed),
    record.code?.map((code) => (code.now
      ? h("figure", {}, h("figcaption", {}, `${code.now} says now`), h("pre", {}, code.text))
      : h("p", { className: "meta" }, `The lines of ${code.was} were not found again.`))));
}

/** A record beside others, with all that tells it from them.
 * @param {Shown} shown @param {Shown} other the one to set it against @param {...Child} buttons */
export function card(shown, other, ...buttons) {
  const { record } = shown;
  const written = [record.edited_by ?? record.author, shown.date].filter(Boolean).join(" · ");
  return h("div", { className: "card", key: record.id + shown.in },
    h("div", { className: "meta" }, tags(record, shown), link(opening(record.id, shown.in), {}, written)),
    record.question && h("strong", {}, contrast(record.question, other.record.question ?? "")),
    h("p", { className: "text" }, contrast(record.text, other.record.text)),
    h("p", { className: "facts" }, contrast(shown.facts, other.facts)),
    h("div", { className: "actions" }, ...buttons));
}

/** @param {Store} store @param {string} [project] */
export function whereIs(store, project) {
  if (store === "team") return `In the team's file, ${state.setting?.snapshot}`;
  return project ? `Only on this machine, for ${project}` : "Only on this machine, for all your projects";
}

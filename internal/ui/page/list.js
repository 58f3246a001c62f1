// The search box, the filters and the list of records.
import { focus, h } from "./dom.js";
import { go, loadAfterTyping, placeIn, setView, showMore } from "./load.js";
import { button, count, failure, names, rowLink } from "./parts.js";
import { keepingPlace } from "./places.js";
import { isLoading, state, update } from "./state.js";

/** @import { List, Row } from "./types.js" */

const filters = /** @type {const} */ ({
  kind: "All kinds", store: "All stores", project: "All projects", topic: "All topics",
});

/** @param {string} q */
function search(q) {
  const isNarrow = matchMedia("(width < 800px)").matches;
  setView(isNarrow ? { q, id: "", in: "" } : { q }, state.view.q === "" || q === "" ? "push" : "replace");
  loadAfterTyping();
}

export function browser() {
  const { list, view } = state;
  const isFiltered = [view.q, view.kind, view.store, view.project, view.topic].some(Boolean);
  return h("section", { id: "browse", "aria-label": "Records" },
    h("div", { className: "finder", role: "search" },
      h("input", {
        id: "search", type: "search", value: view.q, autocomplete: "off",
        placeholder: "Search by meaning, keyword or id",
        "aria-label": "Search", "aria-keyshortcuts": "/",
        oninput: (/** @type {{target: HTMLInputElement}} */ { target }) => search(target.value),
      }),
      h("div", { className: "filters" },
        Object.keys(filters).map((name) => filter(/** @type {keyof typeof filters} */ (name)))),
      h("div", { className: "total" },
        h("span", { id: "total", role: "status" }, list.data && !isLoading(list) && total(list.data)),
        isFiltered && button("Clear", () => go({ q: "", kind: "", store: "", project: "", topic: "" }),
          { id: "clear" }))),
    h("div", { className: "scroller", tabIndex: -1, "aria-busy": String(isLoading(list)), ...keepingPlace(placeIn("list")) },
      list.error ? failure(list.error) : list.data && rows(list.data)));
}

/** @param {keyof typeof filters} name */
function filter(name) {
  const chosen = state.view[name];
  const counts = state.list.data?.counts[`${name}s`] ?? [];
  /** @param {string} value */
  const label = (value) => {
    if (name === "project") return value.split(/[/\\]/).slice(-2).join("/");
    return name === "topic" ? value : (names[value] ?? value);
  };
  const options = counts.map((c) => h("option", { key: c.name, value: c.name },
    label(c.name), !state.list.data?.uncounted && ` (${c.records.toLocaleString()})`));
  const isListed = chosen === "" || counts.some((c) => c.name === chosen);
  return h("select", {
    id: `${name}s`, value: chosen, className: chosen === "" ? "" : "on", "aria-label": `Filter by ${name}`,
    onchange: (/** @type {{target: HTMLSelectElement}} */ { target }) => go({ [name]: target.value }),
  }, h("option", { value: "" }, filters[name]),
    !isListed && h("option", { key: chosen, value: chosen }, label(chosen)), options);
}

/** @param {List} list */
function total({ total, capped, rows }) {
  const shown = rows.length < total ? `${rows.length.toLocaleString()} of ` : "";
  if (capped) return `${shown}the best ${total} matches; there may be more`;
  if (state.view.q.trim() === "") return shown + count(total, "record");
  return `${shown}${total} ${total === 1 ? "match" : "matches"}`;
}

/** @param {List} list */
function rows(list) {
  const open = state.view.id !== "" ? state.detail.data : undefined;
  /** @param {Row} row */
  const isOpen = (row) => row.id === state.view.id && (row.in === state.view.in || state.view.in === "")
    || row.id === open?.record.id && row.in === open.in && !isLoading(state.detail);
  // The list is one stop for the Tab key, and the arrows move within it.
  const stop = list.rows.find((row) => row.id + row.in === state.row) ?? list.rows.find(isOpen) ?? list.rows[0];
  /** @param {Row} row */
  const item = (row) => rowLink(row, {
    "aria-current": String(isOpen(row)),
    tabIndex: row === stop ? 0 : -1,
    onfocus: () => queueMicrotask(() => update({ row: row.id + row.in })), // drawing may be what has focused it
  });
  const showNext = async () => {
    await showMore(list.rows.length);
    focus(`#rows li:nth-child(${list.rows.length + 1}) a`);
  };
  return [
    list.notice && h("p", { className: "warning" }, list.notice),
    h("ul", { id: "rows" }, list.rows.map(item)),
    list.rows.length === 0 && nothing(list),
    (list.next !== "" || list.rows.length < list.total && state.view.q !== "")
      && button("Show more", showNext, { id: "more", tabIndex: -1 }),
    list.weak.length > 0 && h("details", { id: "weak" },
      h("summary", { tabIndex: stop ? -1 : 0 }, `${list.weak.length} weak ${list.weak.length === 1 ? "match" : "matches"}`,
        ", probably not what you want"),
      h("ul", {}, list.weak.map(item))),
  ];
}

/** @param {List} list */
function nothing(list) {
  if (!list.empty) return h("p", { id: "none", className: "empty" }, "Nothing matches.");
  return h("div", { id: "none", className: "empty" },
    h("p", {}, "Nothing is stored yet."),
    h("p", {}, h("code", {}, "memorize install"), " lets your agents remember and recall."),
    h("p", {}, h("code", {}, "memorize import"), " takes in the rules and notes that you have."),
    h("p", {}, "Or write one yourself, with New."));
}

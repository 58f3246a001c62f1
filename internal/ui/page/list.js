// The filters and the list of records.
import { $, afterTyping, call, el, field, latestOnly, tag } from "./dom.js";

/**
 * @typedef {{id: string, kind: string, topic: string, date: string, title: string, excerpt: string,
 *   pinned?: boolean, stale?: string[], from_project?: string}} Row
 * @typedef {{name: string, records: number}} Count
 */

/** @type {Record<string, string>} */
export const kindNames = { qa: "Answer", knowledge: "Knowledge", note: "Note", session: "Conversation" };

const maxChoices = 100;
const filter = { kind: "", project: "", topic: "" };
const fetchRows = latestOnly("list");
/** @type {{kinds: Count[], projects: Count[], topics: Count[]}} */
let overview = { kinds: [], projects: [], topics: [] };
let cursor = "";
let selected = "";

/** @param {Row} row */
export function rowButton(row) {
  const button = el("button", { className: "row", value: row.id },
    row.title !== "" && el("strong", {}, row.title),
    el("span", { className: "excerpt" }, row.excerpt),
    el("span", { className: "meta" }, tag(kindNames[row.kind]), row.pinned && tag("Pinned", "on"), row.stale && tag("Stale", "stale"),
      el("span", {}, [row.topic, row.date, row.from_project].filter(Boolean).join(" · "))));
  return el("li", {}, button);
}

/** @param {string} id */
export function select(id) {
  selected = id;
  for (const button of $("rows").querySelectorAll("button")) button.ariaCurrent = String(button.value === id);
}

async function loadRows(more = false) {
  const query = field("search").value;
  /** @type {{rows: Row[], next: string, notice: string}} */
  const page = await fetchRows({ ...filter, query, cursor: more ? cursor : "" });
  const rows = page.rows.map(rowButton);
  if (more) {
    $("rows").append(...rows);
    rows[0]?.querySelector("button")?.focus();
  } else {
    $("rows").replaceChildren(...rows);
    $("browse").scrollTop = 0;
  }
  cursor = page.next;
  select(selected);
  $("more").hidden = cursor === "";
  $("none").hidden = $("rows").childElementCount > 0;
  $("none").textContent = overview.kinds.length > 0 ? "Nothing matches." : "Nothing is stored yet. Add a record, or let your agent.";
  $("notice").hidden = page.notice === "";
  $("notice").textContent = page.notice;
}

/** @param {keyof typeof filter} key @param {Count[]} counts @param {(name: string) => string} label */
function drawChoices(key, counts, label) {
  const list = $(`${key}s`);
  list.replaceChildren(...counts.slice(0, maxChoices).map(({ name, records }) => el("li", {}, el("button", {
    title: name, value: name, ariaPressed: String(filter[key] === name),
    onclick: () => {
      filter[key] = filter[key] === name ? "" : name;
      for (const button of list.querySelectorAll("button")) button.ariaPressed = String(button.value === filter[key]);
      return loadRows();
    },
  }, el("span", {}, label(name)), el("small", {}, records.toLocaleString())))));
}

function drawTopics() {
  const wanted = field("narrow").value.toLowerCase();
  drawChoices("topic", overview.topics.filter((t) => t.name === filter.topic || t.name.toLowerCase().includes(wanted)), (name) => name);
}

export async function refresh() {
  overview = await call("overview");
  for (const key of /** @type {const} */ (["kind", "project", "topic"])) {
    if (!overview[`${key}s`].some((count) => count.name === filter[key])) filter[key] = ""; // its last record has gone
  }
  drawChoices("kind", overview.kinds, (name) => kindNames[name]);
  drawChoices("project", overview.projects, (name) => name.split(/[/\\]/).slice(-2).join("/"));
  drawTopics();
  $("narrow").hidden = overview.topics.length <= 15;
  $("known").replaceChildren(...overview.topics.slice(0, maxChoices).map((t) => el("option", { value: t.name })));
  await loadRows();
}

$("search").oninput = afterTyping(() => {
  document.body.classList.remove("reading");
  return loadRows();
});
$("narrow").oninput = drawTopics;
$("more").onclick = () => loadRows(true);

const narrowScreen = matchMedia("(max-width: 900px)");
const foldFilters = () => $("filters").toggleAttribute("open", !narrowScreen.matches);
narrowScreen.onchange = foldFilters;
foldFilters();

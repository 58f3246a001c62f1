// What the buttons and the keys do.
import { $, afterTyping, call, el, field, latestOnly, tag, toast } from "./dom.js";
import { refresh, select } from "./list.js";
import { drawRecord, part } from "./record.js";

/** @typedef {import("./record.js").Stored} Stored */

const fetchRecord = latestOnly("get");
const fetchExplained = latestOnly("explain");
/** @type {Stored | undefined} */
let shown;
/** @type {Stored | undefined} */
let editing;

/** @param {"blank" | "record" | "editor" | "trial"} name */
function showPane(name) {
  for (const id of ["blank", "record", "editor", "trial"]) $(id).hidden = id !== name;
  document.body.classList.toggle("reading", name !== "blank");
  $("pane").scrollTop = 0;
  if (document.activeElement?.checkVisibility() === false) $("pane").focus();
}

/** @param {string} id */
async function open(id) {
  /** @type {import("./record.js").Detail} */
  const detail = await fetchRecord({ id });
  const record = shown = detail.record;
  const focused = $("record").contains(document.activeElement) ? document.activeElement?.id : undefined;
  $("record").replaceChildren(drawRecord(detail, {
    edit: () => edit(record),
    pin: () => save("update", { id: record.id, edit: { pinned: !record.pinned } }, record.pinned ? "Unpinned." : "Pinned."),
    confirm: () => save("confirm", { id: record.id }, "Confirmed as still true."),
    remove: () => remove(record.id),
  }));
  select(record.id);
  showPane("record");
  if (focused !== undefined) (document.getElementById(focused) ?? $("pane")).focus();
}

function close() {
  showPane("blank");
  /** @type {HTMLElement} */ ($("rows").querySelector("[aria-current=true]") ?? $("rows").querySelector("button") ?? $("search")).focus();
  shown = undefined;
  select("");
}

/** @param {string} route @param {object} request @param {string} done */
async function save(route, request, done) {
  /** @type {{id: string, duplicate?: boolean, redacted?: string[], notice?: string}} */
  const saved = await call(route, request);
  await Promise.all([refresh(), open(saved.id)]);
  if (saved.duplicate) toast("That was stored already.");
  else toast([done, saved.redacted && `Secrets were replaced: ${saved.redacted.join(", ")}.`, saved.notice && `(${saved.notice})`].filter(Boolean).join(" "), () => undo(saved.id));
}

/** @param {string} id */
async function remove(id) {
  await call("delete", { id });
  await refresh();
  close();
  toast("Deleted.", () => undo(id));
}

async function undo(id = "") {
  /** @type {{action: string, records: {effect: string, id: string}[]}} */
  const change = await call("undo", { id });
  await refresh();
  const restored = change.records.find((r) => r.effect !== "added");
  if (restored) await open(restored.id);
  else close();
  toast(`Undid the ${change.action}.`);
}

/** @param {Stored} [record] */
function edit(record) {
  editing = record;
  $("editing").textContent = record ? "Edit the record" : "A new record";
  field("question").value = record?.question ?? "";
  field("text").value = record?.text ?? "";
  field("topic").value = record?.topic ?? "";
  field("pinned").checked = record?.pinned ?? false;
  field("global").checked = false;
  $("asks").hidden = record?.kind === "knowledge";
  $("optional").hidden = record?.kind === "qa";
  $("scope").hidden = record !== undefined;
  showPane("editor");
  $(record ? "text" : "question").focus();
}

$("editor").onsubmit = (event) => {
  event.preventDefault();
  const [question, text, topic] = ["question", "text", "topic"].map((id) => field(id).value);
  const pinned = field("pinned").checked;
  if (!editing) return save("add", { draft: { question, text, topic, pinned, scope: field("global").checked ? "global" : "project" } }, "Stored.");
  // A one-line field drops a question's line breaks, so one that was not touched is not sent.
  const untouched = question === (editing.question ?? "").replace(/[\r\n]/g, "");
  return save("update", { id: editing.id, edit: { question: untouched ? undefined : question, text, topic, pinned } }, "Saved.");
};

async function explain() {
  const query = field("prompt").value;
  /** @type {{context: string, notice?: string, candidates?: {id: string, title: string, injected: boolean, cosine: number, words: string[], why: string}[]}} */
  const { context, notice, candidates = [] } = await fetchExplained({ query, first: field("first").checked });
  const rows = candidates.map((c) => el("li", {}, el("button", { className: "row", value: c.id }, el("span", {}, c.title),
    el("span", { className: "meta" }, c.injected ? tag("In", "on") : tag("Out"),
      el("span", {}, `${c.why} · cosine ${c.cosine.toFixed(2)} · words: ${c.words.join(" ") || "none"}`)))));
  $("explained").replaceChildren(el("div", {},
    notice && el("div", { className: "warning" }, notice),
    (query !== "" || context !== "") && part("Injected", el("div", {}, el("pre", {}, context || "Nothing. The agent sees only the prompt."))),
    part("Why", el("ul", {}, ...rows))));
}

const leave = () => (shown && $("record").hidden ? open(shown.id) : close());

$("new").onclick = () => edit();
$("undo").onclick = () => undo();
$("cancel").onclick = leave;
$("back").onclick = close;
$("try").onclick = () => {
  showPane("trial");
  $("prompt").focus();
};
$("prompt").oninput = $("first").onchange = afterTyping(explain);

addEventListener("click", ({ target }) => {
  const row = target instanceof Element && target.closest("button.row");
  if (row instanceof HTMLButtonElement) void open(row.value);
});

addEventListener("keydown", (event) => {
  const at = /** @type {HTMLElement} */ (event.target);
  const rows = [...$("rows").querySelectorAll("button")];
  const place = rows.indexOf(/** @type {HTMLButtonElement} */ (at));
  const typing = at.matches("input, textarea");
  if (event.isComposing || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key === "Enter") at.closest("form")?.requestSubmit();
    return;
  }
  if (event.key === "ArrowDown" && (place >= 0 || at === $("search") || at === document.body)) (rows[place + 1] ?? $("more")).focus();
  else if (event.key === "ArrowUp" && place >= 0) (rows[place - 1] ?? $("search")).focus();
  else if (event.key === "Escape" && at !== $("search")) void leave();
  else if (event.key === "/" && !typing) $("search").focus();
  else if (event.key === "n" && !typing && $("editor").hidden) edit();
  else return;
  event.preventDefault();
});

await refresh();

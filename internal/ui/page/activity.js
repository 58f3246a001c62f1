// What agents were given, and what they would be.
import * as act from "./actions.js";
import { h } from "./dom.js";
import { load, loadAfterTyping } from "./load.js";
import { button, count, failure, link, more, opening, section, tag, warning, when } from "./parts.js";
import { keepPlace, placeOf } from "./places.js";
import { isLoading, state } from "./state.js";

/** @import { Delivery, Given, Trial, Week } from "./types.js" */
/** @typedef {{target: HTMLInputElement}} Input */

export function activity() {
  const { data, error } = state.activity;
  if (!data) return error && failure(error);
  const conversations = Map.groupBy(data.log, (delivery) => `${delivery.client} ${delivery.session_id}`);
  return [
    h("h2", {}, "What agents were given"),
    data.log.length === 0
      ? h("p", { className: "meta" }, "Nothing yet, on this machine. “memorize install” sets your agents up.")
      : section("Injections by week", chart(data.weeks)),
    [...conversations].map(([key, deliveries]) => conversation(key, deliveries)),
    data.more && more(data.log.length),
  ];
}

/** @param {Week[]} weeks */
function chart(weeks) {
  const most = Math.max(1, ...weeks.map((week) => week.injections));
  return h("ol", { className: "chart" }, weeks.map(({ week, injections, bytes }) => h("li",
    { key: week, title: `The week of ${week}: ${count(injections, "injection")}, ${count(bytes, "byte")}` },
    h("span", {}, injections.toLocaleString()),
    h("span", { className: "bar", height: `${(injections / most) * 64}px` }),
    h("small", {}, week.slice(5)))));
}

/** @param {string} key @param {Delivery[]} deliveries */
function conversation(key, deliveries) {
  const { client, session_id: session, conversation_title: title } = deliveries[0];
  return h("section", { className: "case", key },
    h("h3", {}, title ?? "A conversation that was not captured",
      h("small", {}, ` ${client ?? ""} ${session?.slice(0, 15) ?? ""}`)),
    deliveries.map((delivery) => h("div", { key: delivery.time },
      h("p", { className: "meta" }, `${when(delivery.time)} · ${delivery.how} · ${count(delivery.bytes, "byte")}`),
      h("ul", {}, delivery.records.map(given)))));
}

/** @param {Given} record */
function given({ id, now = id, title, why, muted, turn }) {
  const label = (muted ? "Unmute" : "Mute") + (turn ? " its conversation" : "");
  return h("li", { className: "given", key: id },
    h("div", {}, link(opening(now), {}, title || id), why && h("small", {}, why)),
    button(label, () => act.mute(now, !muted), { "aria-label": `${label}: ${title}` }));
}

export function trial() {
  const { data, error } = state.trial;
  const { typed = "", first = false } = placeOf("try");
  const oninput = (/** @type {Input} */ { target }) => {
    keepPlace("try", { typed: target.value });
    loadAfterTyping();
  };
  const onchange = (/** @type {Input} */ { target }) => {
    keepPlace("try", { first: target.checked });
    return load();
  };
  const shown = (/** @type {HTMLElement} */ node) => node.focus({ preventScroll: true });
  return [
    h("h2", {}, "What would an agent be given?"),
    h("label", {}, "Prompt",
      h("textarea", { id: "prompt", rows: 3, value: typed,
        placeholder: "Type a prompt as you would to your agent", oninput, shown })),
    h("label", { className: "check" },
      h("input", { id: "first", type: "checkbox", checked: first, onchange }),
      "It is the conversation's first, and gets the briefing"),
    h("div", { id: "explained", "aria-busy": String(isLoading(state.trial)) },
      error ? failure(error) : data && explained(data)),
  ];
}

/** @param {Trial} trial */
function explained({ context, why_nothing: why, notice, candidates = [] }) {
  const rows = candidates.map((c) => h("li", { key: c.id }, link(opening(c.id), { className: "row" },
    h("span", {}, c.injected ? tag("In", "team") : tag("Out"), ` ${c.title}`),
    h("span", { className: "meta" }, c.reason))));
  return [
    notice && warning(notice),
    placeOf("try").typed && context === "" && h("p", { id: "nothing" }, "Nothing. ", why),
    rows.length > 0 && section("The closest records", h("ul", {}, rows)),
    context !== "" && section("As the agent sees it", h("pre", {}, context)),
  ];
}

// What every part of the page needs: elements, the server, and messages.

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ ($(id));

/**
 * Strings become text nodes, so stored text is never read as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string | false | undefined)} children
 */
export function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

/** @param {string} text @param {string} [style] */
export const tag = (text, style = "") => el("span", { className: `tag ${style}` }, text);

// The token leaves the address bar, and survives a reload.
const token = location.hash.slice(1) || sessionStorage.getItem("token") || "";
sessionStorage.setItem("token", token);
history.replaceState(null, "", "/");
addEventListener("hashchange", () => location.reload());

/** @param {string} route @param {object} request @returns {Promise<any>} */
export async function call(route, request = {}) {
  const response = await fetch(`/api/${route}`, { method: "POST", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(request) })
    .catch(() => { throw new Error("The page has lost its server. Run `memorize ui` again."); });
  if (response.status === 401) throw new Error("Open the whole address that `memorize ui` printed.");
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/**
 * Returns a call that never settles once a later one has begun, so that a slow reply cannot replace a newer one.
 * @param {string} route
 * @returns {(request: object) => Promise<any>}
 */
export function latestOnly(route) {
  let turn = 0;
  return (request) => new Promise((resolve, reject) => {
    const mine = ++turn;
    call(route, request).then((reply) => mine === turn && resolve(reply), reject);
  });
}

/** @param {() => unknown} fn */
export function afterTyping(fn) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = window.setTimeout(fn, 120);
  };
}

let toastTimer = 0;

/** @param {string} message @param {() => unknown} [undo] */
export function toast(message, undo) {
  $("toast").replaceChildren(message, undo ? el("button", { onclick: undo }, "Undo") : "");
  $("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => { $("toast").hidden = true; }, 8000);
}

addEventListener("unhandledrejection", (event) => toast(event.reason.message));

// Describing elements, and making the document match. Nodes that stay keep their focus, selection and scrolling.

/**
 * A prop with a dash is an attribute, `key` names an element among its siblings,
 * and `shown` is called once it is there.
 * @typedef {{tag: string, props: Record<string, any>, children: (Sketch | string)[]}} Sketch
 * @typedef {Sketch | string | false | undefined | Child[]} Child
 */

/**
 * Strings become text nodes, so stored text is never read as HTML.
 * @param {string} tag
 * @param {Record<string, any>} props
 * @param {...Child} children
 * @returns {Sketch}
 */
export function h(tag, props, ...children) {
  return { tag, props, children: flatten(children) };
}

/** @param {Child[]} children @returns {(Sketch | string)[]} */
function flatten(children) {
  return children.flatMap((child) => (Array.isArray(child) ? flatten(child) : child || []));
}

/** @type {WeakMap<Node, Sketch>} */
const drawn = new WeakMap();

/** @param {Sketch | string | undefined} sketch */
function nameOf(sketch) {
  if (typeof sketch !== "object") return "text";
  return [sketch.tag, sketch.props.key ?? sketch.props.id ?? sketch.props.className].join(" ");
}

/** @param {Element} root @param {Child[]} children */
export function patch(root, children) {
  /** @type {(() => void)[]} */
  const afterwards = [];
  patchChildren(root, flatten(children), afterwards);
  for (const call of afterwards) call();
}

/** @param {Element} parent @param {(Sketch | string)[]} sketches @param {(() => void)[]} afterwards */
function patchChildren(parent, sketches, afterwards) {
  const spare = Map.groupBy([...parent.childNodes], (node) => nameOf(drawn.get(node)));
  const nodes = sketches.map((sketch) => patchNode(spare.get(nameOf(sketch))?.shift(), sketch, afterwards));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node | undefined} old @param {Sketch | string} sketch @param {(() => void)[]} afterwards */
function patchNode(old, sketch, afterwards) {
  if (typeof sketch === "string") {
    const node = old ?? document.createTextNode(sketch);
    if (node.nodeValue !== sketch) node.nodeValue = sketch;
    return node;
  }
  const node = /** @type {HTMLElement} */ (old ?? document.createElement(sketch.tag));
  const before = drawn.get(node);
  if (before === sketch) return node;
  patchChildren(node, sketch.children, afterwards); // first, since a select's value needs its options
  for (const name of Object.keys({ ...before?.props, ...sketch.props })) {
    const isChoice = name === "value" && node instanceof HTMLSelectElement; // its options may have changed under it
    if (isChoice || before?.props[name] !== sketch.props[name]) setProp(node, name, sketch.props[name]);
  }
  if (!old && sketch.props.shown) afterwards.push(() => sketch.props.shown(node));
  drawn.set(node, sketch);
  return node;
}

/** @param {HTMLElement} node @param {string} name @param {any} value */
function setProp(node, name, value) {
  if (name === "key" || name === "shown") return;
  // Setting what was just typed would move the caret.
  if (name === "value" && node === document.activeElement && Reflect.get(node, name) === value) return;
  if (name === "height") node.style.height = value;
  else if (!name.includes("-") && name !== "list") Reflect.set(node, name, value ?? "");
  else if (value === undefined) node.removeAttribute(name);
  else node.setAttribute(name, value);
}

/** @param {string} selector */
export function focus(selector) {
  const found = document.querySelector(selector);
  if (found instanceof HTMLElement) found.focus({ preventScroll: true });
}

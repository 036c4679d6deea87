// The document as it is painted: across shadow roots, closed ones included, and through slots.

import { clock } from "../clock/clock.js";
import { listen, startOver, withEachDocument, wrap, wrapAfter, wrapProperty } from "../clock/natives.js";

const MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };

/** @type {WeakMap<Element, ShadowRoot>} */
const shadowRoots = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
const knownRoots = new Set();
/** Called for the window and for each shadow root, since many events stop at one. @type {((root: EventTarget) => void)[]} */
const rootWatchers = [];
/** @type {WeakMap<Element, number>} */
const elementIds = new WeakMap();
let lastElementId = 0;
/** Goes up whenever the DOM changes. */
export let treeVersion = 0;

/** What selectors match, until an element comes or goes, or an attribute that they name changes. @type {Map<string, Element[]>} */
const selections = new Map();
// An escape may spell any attribute, and other pseudo-classes change without a mutation.
const UNSTEADY_SELECTOR = /\\|:(?!is\(|not\(|nth-of-type\()/;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;

const mutations = new MutationObserver(noteMutation);

/** @param {MutationRecord[]} [records] Without them, anything may have changed. */
function noteMutation(records) {
  treeVersion++;
  clock.stirred = true;
  /** @param {NodeList} nodes */
  const hasElement = (nodes) => nodes.values().some((node) => node.nodeType === Node.ELEMENT_NODE);
  if (!records || records.some((one) => one.type === "childList" && (hasElement(one.addedNodes) || hasElement(one.removedNodes)))) return selections.clear();
  const changed = [...new Set(records.map((one) => one.attributeName?.toLowerCase()))];
  for (const selector of selections.keys()) {
    const named = `${selector.toLowerCase()} ${selector.includes(".") ? "class" : ""} ${selector.includes("#") ? "id" : ""}`;
    if (changed.some((attribute) => attribute && named.includes(attribute))) selections.delete(selector);
  }
}

function catchUpOnMutations() {
  const records = mutations.takeRecords();
  if (records.length) noteMutation(records);
}

/**
 * Remember a function's result until the DOM changes.
 * @template T
 * @param {() => T} compute
 * @returns {() => T}
 */
export function untilMutation(compute) {
  let version = -1;
  /** @type {T} */
  let value;
  return () => {
    catchUpOnMutations();
    if (version !== treeVersion) [value, version] = [compute(), treeVersion];
    return value;
  };
}

/** The document and every shadow root in it. */
export const allRoots = untilMutation(() => {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const reference of knownRoots) {
    const root = reference.deref();
    if (!root) knownRoots.delete(reference);
    else if (root.isConnected) roots.push(root);
  }
  return roots;
});

/** @param {string} selector @returns {readonly Loose[]} */
export function inAllRoots(selector) {
  catchUpOnMutations();
  let found = selections.get(selector);
  if (!found) {
    found = allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
    if (!UNSTEADY_SELECTOR.test(selector.replace(QUOTED, ""))) selections.set(selector, found);
  }
  return found;
}

/** @param {ShadowRoot} root */
function addRoot(root) {
  if (shadowRoots.has(root.host)) return;
  shadowRoots.set(root.host, root);
  knownRoots.add(new WeakRef(root));
  mutations.observe(root, MUTATIONS);
  for (const watch of rootWatchers) watch(root);
  noteMutation();
}

/** The parser attaches declarative shadow roots without calling attachShadow. @param {ParentNode} parent */
function findDeclaredRoots(parent) {
  for (const { shadowRoot } of parent.querySelectorAll("*")) {
    if (!shadowRoot) continue;
    addRoot(shadowRoot);
    findDeclaredRoots(shadowRoot);
  }
}

/** @param {(root: EventTarget) => void} watch */
export function watchRoots(watch) {
  rootWatchers.push(watch);
  watch(window);
}

/** @param {Node} node @returns {Element | null} */
export function hostOrParent(node) {
  return node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);
}

/** The element that it is laid out in. @param {Element} element @returns {Element | null} */
export function paintedParent(element) {
  const parent = hostOrParent(element);
  const root = element.parentElement && shadowRoots.get(element.parentElement);
  if (!root) return parent;
  return element.assignedSlot ?? [...root.querySelectorAll("slot")].find((slot) => slot.assignedElements().includes(element)) ?? parent;
}

/** @param {Element} element @returns {Iterable<Node>} */
export function paintedChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowRoots.get(element) ?? element).childNodes;
}

/** The element, then everything painted inside it. @param {Element} element @returns {Generator<Element>} */
export function* paintedSubtree(element) {
  yield element;
  for (const child of paintedChildren(element)) if (child instanceof Element) yield* paintedSubtree(child);
}

/** The element and its painted ancestors, innermost first. @param {Element | null} element */
export function lineage(element) {
  const line = [];
  for (; element; element = paintedParent(element)) line.push(element);
  return line;
}

/** @param {(root: Document | ShadowRoot) => Element | null} pick Asked of each root in turn, going inwards. */
export function innermost(pick) {
  let element = pick(document);
  for (;;) {
    const root = element && shadowRoots.get(element);
    const inner = root && pick(root);
    if (!inner || inner.getRootNode() !== root) return element;
    element = inner;
  }
}

/** @param {Element} element */
export function idOf(element) {
  if (!elementIds.has(element)) elementIds.set(element, ++lastElementId);
  return /** @type {number} */ (elementIds.get(element));
}

/** A few words that tell a developer which element is meant. @param {Element} element */
export function describe(element) {
  const [traceId, id, role] = ["data-trace-id", "id", "role"].map((attribute) => element.getAttribute(attribute));
  const data = element.getAttributeNames().find((attribute) => attribute.startsWith("data-"));
  const details = [
    traceId && `[data-trace-id=${traceId}]`,
    id && `#${id}`,
    element.classList[0] && `.${element.classList[0]}`,
    role && `[role=${role}]`,
    data && `[${data}]`,
  ];
  return element.localName + (details.find(Boolean) ?? "");
}

/** @param {string | null | undefined} text */
export function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

export function watchTree() {
  withEachDocument(() => {
    mutations.observe(document, MUTATIONS);
    noteMutation();
  });
  for (const key of ["open", "write", "writeln"]) wrapAfter(Document.prototype, key, startOver);
  wrap(Element.prototype, "attachShadow", (original, host, args) => {
    const root = original.apply(host, args);
    addRoot(root);
    return root;
  });
  wrapProperty(ElementInternals.prototype, "shadowRoot", {
    get: (_, read) => {
      if (read()) addRoot(read());
      return read();
    },
  });
  for (const owner of [Element.prototype, ShadowRoot.prototype]) {
    wrap(owner, "setHTMLUnsafe", (original, parent, args) => (original.apply(parent, args), findDeclaredRoots(parent)));
  }
  listen(document, "readystatechange", () => findDeclaredRoots(document));
}

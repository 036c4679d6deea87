// Finds the elements that a target names.

import { accessibleName, IMPLIED_ROLES } from "./roles.js";
import { allRoots, hostOrParent, inAllRoots, squeeze, untilMutation } from "./tree.js";

export const MAX_MATCHES = 1000;

/**
 * Split a selector list at its top level, so that a space or `>` can be followed across a shadow boundary.
 * @param {string} selector
 * @returns {string[][]} For each selector of the list, its compounds with " " or ">" between them.
 */
function splitSelector(selector) {
  const chains = [[""]];
  let depth = 0;
  for (const [token] of selector.trim().matchAll(/\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|\s*[,>+~]\s*|\s+|./gis)) {
    const chain = chains[chains.length - 1];
    const mark = token.trim();
    if (mark === "(" || mark === "[") depth++;
    if (mark === ")" || mark === "]") depth--;
    if (!depth && mark === ",") chains.push([""]);
    else if (!depth && (mark === "" || mark === ">")) chain.push(mark || " ", "");
    else chain[chain.length - 1] += token;
  }
  return chains;
}

/** Whether the element's ancestors fit the chain before index `last`. @param {Element} element @param {string[]} chain @param {number} last @returns {boolean} */
function ancestorsFit(element, chain, last) {
  if (last === 0) return true;
  for (let above = hostOrParent(element); above; above = hostOrParent(above)) {
    if (above.matches(chain[last - 2]) && ancestorsFit(above, chain, last - 2)) return true;
    if (chain[last - 1] === ">") break;
  }
  return false;
}

/** In document order, with a shadow root's content right after its host. @param {Element} one @param {Element} other */
export function byDocumentOrder(one, other) {
  /** @param {Element} element @returns {Element[]} */
  const hosts = (element) => {
    const root = element.getRootNode();
    return root instanceof ShadowRoot ? [...hosts(root.host), element] : [element];
  };
  const [left, right] = [hosts(one), hosts(other)];
  const fork = left.findIndex((element, index) => element !== right[index]);
  if (fork < 0 || fork >= right.length) return left.length - right.length;
  return left[fork].compareDocumentPosition(right[fork]) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

/** @param {string} selector @returns {Element[]} */
export function selectAll(selector) {
  const found = inAllRoots(selector);
  if (allRoots().length === 1) return found;
  for (const chain of splitSelector(selector).filter(({ length }) => length > 1)) {
    const last = chain.length - 1;
    found.push(...inAllRoots(chain[last]).filter((element) => ancestorsFit(element, chain, last)));
  }
  return [...new Set(found)].sort(byDocumentOrder);
}

/** @param {string} attribute @param {string} value */
export function withAttribute(attribute, value) {
  return `[${attribute}="${CSS.escape(value)}"]`;
}

/** @param {Locator} locator @returns {Element[]} */
export function search({ css, role, name: wanted, text, testId }) {
  if (css !== undefined) return selectAll(css);
  if (testId !== undefined) return selectAll(withAttribute("data-testid", testId));
  if (role !== undefined) {
    const implied = Object.hasOwn(IMPLIED_ROLES, role) ? `, :is(${IMPLIED_ROLES[role]}):not([role])` : "";
    const found = selectAll(withAttribute("role~", role) + implied);
    return wanted === undefined ? found : found.filter((element) => accessibleName(element) === squeeze(wanted));
  }
  const whole = squeeze(text);
  /** @param {Loose} element */
  const reads = (element) =>
    squeeze(element.matches("input:is([type=button], [type=submit])") ? element.value : element.textContent) === whole;
  return selectAll(":not(html, head, head *, script, style)").filter((element) => reads(element) && ![...element.children].some(reads));
}

/** @type {Map<Locator, () => Element[]>} */
const searches = new Map();

/** @param {Locator} locator */
function locate(locator) {
  // A pseudo-class such as :popover-open changes without a mutation.
  if (locator.css?.includes(":")) return search(locator);
  const cached = searches.get(locator) ?? untilMutation(() => search(locator));
  searches.set(locator, cached);
  return cached();
}

/** The elements that carry a data-trace-id, by its value. */
export const labelled = untilMutation(() =>
  Map.groupBy(selectAll("[data-trace-id]"), (element) => element.getAttribute("data-trace-id") ?? ""),
);

/** @param {string} targetName */
export function elementsOf(targetName) {
  return Object.hasOwn(config.targets, targetName) ? locate(config.targets[targetName]) : (labelled().get(targetName) ?? []);
}

// Finds the elements that a target names.

import { listen } from "../clock/natives.js";
import { isInert, topModal } from "./focus.js";
import { accessibleName, isNamed, labelledBy, labelsOf, tidy, withRole } from "./roles.js";
import { allRoots, hostOrParent, inAllRoots, lineage, squeeze, untilMutation, watchRoots } from "./tree.js";

export const MAX_MATCHES = 1000;
const WORDED_INPUTS = "input:is([type=button], [type=submit])";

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
  const found = [...inAllRoots(selector)];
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

/** The text in it, shown or not, with that of shadow roots. @param {Node} node @returns {string} */
function textIn(node) {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLInputElement) return /^(button|submit|reset)$/.test(node.type) ? node.value : "";
  if (/^(script|style|noscript)$/i.test(node.nodeName)) return "";
  let text = "";
  for (let child = node.firstChild; child; child = child.nextSibling) text += textIn(child);
  return node instanceof Element && node.shadowRoot ? text + textIn(node.shadowRoot) : text;
}

/** @param {Element} element @returns {string[]} */
function labelTexts(element) {
  if (labelledBy(element).length) return labelledBy(element).map(textIn);
  return element.ariaLabel?.trim() ? [element.ariaLabel] : labelsOf(element).map(textIn);
}

/** @param {string} text @param {string} part */
function includesLoosely(text, part) {
  return tidy(text).toLowerCase().includes(tidy(part).toLowerCase());
}

/** @param {Element[]} elements @param {(element: Element) => boolean} goesLast */
function puttingLast(elements, goesLast) {
  const groups = Map.groupBy(elements, goesLast);
  return [...(groups.get(false) ?? []), ...(groups.get(true) ?? [])];
}

/** "Name" means the field of that label before it means "Username". @param {Element[]} elements @param {(element: Element) => string[]} textsOf @param {string} part */
function mentioning(elements, textsOf, part) {
  const found = elements.filter((element) => textsOf(element).some((text) => includesLoosely(text, part)));
  return puttingLast(found, (element) => !textsOf(element).some((text) => tidy(text) === tidy(part)));
}

/** @param {Finder} locator @returns {Element[]} */
function matching({ css, role, name: wanted, text, testId, label, placeholder, exact }) {
  if (css !== undefined) return selectAll(css);
  if (testId !== undefined) return selectAll(withAttribute("data-testid", testId));
  if (label !== undefined) return mentioning(selectAll(":not(head *)"), labelTexts, label);
  if (placeholder !== undefined) return mentioning(selectAll("[placeholder]"), (field) => [field.getAttribute("placeholder") ?? ""], placeholder);
  if (role !== undefined) {
    const whole = tidy(wanted);
    /** @param {Element} element */
    const named = (element) => wanted === undefined || (exact === false ? includesLoosely(accessibleName(element), whole) : isNamed(element, whole));
    const found = withRole(role).filter(named);
    // ARIA gives a summary no role, but a screen reader calls it a button.
    if (!found.length && role === "button" && whole) return selectAll("summary:not([role])").filter(named);
    return allRoots().length > 1 ? found.sort(byDocumentOrder) : found;
  }
  return exact === false ? containing(text ?? "") : reading(squeeze(text));
}

/** The innermost elements whose text has this part. @param {string} part */
function containing(part) {
  /** @param {Element} element @returns {Element[]} */
  const innermost = (element) => {
    if (!includesLoosely(textIn(element), part)) return [];
    const deeper = [...(element.shadowRoot?.children ?? []), ...element.children].flatMap(innermost);
    return deeper.length ? deeper : [element];
  };
  return document.body ? innermost(document.body) : [];
}

/** The innermost elements whose whole text is this. @param {string} whole */
function reading(whole) {
  const reads = (/** @type {Loose} */ element) => squeeze(element.matches(WORDED_INPUTS) ? element.value : element.textContent) === whole;
  // What lacks one of the words has nothing in it that reads so.
  const word = whole.split(" ").reduce((longest, one) => (one.length > longest.length ? one : longest));
  const candidates = new Set(inAllRoots(WORDED_INPUTS));
  const descend = (/** @type {ParentNode} */ parent) => {
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (child.textContent?.includes(word)) (candidates.add(child), descend(child));
    }
  };
  allRoots().forEach(descend);
  const found = [...candidates].filter((one) => reads(one) && !one.matches("html, head, head *, script, style") && ![...one.children].some(reads));
  return found.sort(byDocumentOrder);
}

/** @param {Finder} locator */
function matchingWithText(locator) {
  const { hasText } = locator;
  return matching(locator).filter((element) => hasText === undefined || includesLoosely(textIn(element), hasText));
}

/** The part of a search that can change at any moment. @param {Element[]} found @param {Finder} locator */
function narrowed(found, { within, role, css, testId, index }) {
  if (within !== undefined) {
    const holders = new Set(elementsOf(within));
    found = found.filter((element) => lineage(element).slice(1).some((above) => holders.has(above)));
  }
  if (index !== undefined) {
    const exposed = (/** @type {Element} */ element) => element.checkVisibility({ visibilityProperty: true }) && !lineage(element).some((above) => above.ariaHidden === "true");
    return found.filter((element) => role === undefined || exposed(element)).slice(index, index + 1 || undefined);
  }
  if (found.length < 2 || (css ?? testId) !== undefined) return found;
  // What shows behind a modal is still measured, but its words now mean the namesake that the user can reach.
  const modal = topModal();
  /** @param {Element} element */
  const isShutOff = (element) => isInert(element, modal) || (role !== undefined && lineage(element).some((above) => above.ariaHidden === "true"));
  return puttingLast(found, (element) => isShutOff(element) && element.checkVisibility({ visibilityProperty: true }));
}

/** Every match, hidden or not, in the order that `nth` counts. @param {Finder} locator @returns {Element[]} */
export function search(locator) {
  return narrowed(matchingWithText(locator), locator);
}

/** @type {Map<Locator, () => Element[]>} */
const searches = new Map();

// A name leaves out what styles hide, and takes in the values of fields. After these it may differ with no mutation.
const RENAMING_EVENTS = "resize load pointerover focusin focusout input toggle transitionend transitioncancel animationend";
let watchingNames = false;

function watchNames() {
  watchingNames = true;
  const forget = () => searches.forEach((_, locator) => locator.name !== undefined && searches.delete(locator));
  watchRoots((root) => listen(root, RENAMING_EVENTS, forget));
  for (const root of allRoots()) listen(root, RENAMING_EVENTS, forget);
}

/** @param {Locator} locator @returns {Element[]} */
function locate(locator) {
  // A pseudo-class such as :popover-open changes without a mutation.
  if (locator.css?.includes(":")) return search(locator);
  if (locator.name !== undefined && !watchingNames) watchNames();
  const cached = searches.get(locator) ?? untilMutation(() => matchingWithText(locator));
  searches.set(locator, cached);
  return narrowed(cached(), locator);
}

/** The elements that carry a data-trace-id, by its value. */
export const labelled = untilMutation(() =>
  Map.groupBy(selectAll("[data-trace-id]"), (element) => element.getAttribute("data-trace-id") ?? ""),
);

/** @param {string} targetName @returns {Element[]} */
export function elementsOf(targetName) {
  return Object.hasOwn(config.targets, targetName) ? locate(config.targets[targetName]) : (labelled().get(targetName) ?? []);
}

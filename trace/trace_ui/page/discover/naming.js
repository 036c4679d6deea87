// The ways to name an element in a scenario, from the one that best survives a change of the page.

import { Survey } from "../dom/boxes.js";
import { search, withAttribute } from "../dom/locate.js";
import { accessibleName, roleOf } from "../dom/roles.js";
import { hostOrParent, inAllRoots, lineage, squeeze } from "../dom/tree.js";
import { CONTROLS } from "./pressable.js";

// Generated ids, such as React's ":r1:", depend on what was mounted before.
const GENERATED_ID = /[:«_]r|\d/i;

/** Its place in the document, from the nearest element that has a name. @param {Element} element @returns {string} */
export function placeOf(element) {
  for (const attribute of ["data-trace-id", "data-testid", "id", "name"]) {
    const value = element.getAttribute(attribute);
    if (!value || (attribute === "id" && GENERATED_ID.test(value))) continue;
    if (inAllRoots(withAttribute(attribute, value)).length === 1) return withAttribute(attribute, value);
  }
  const parent = hostOrParent(element);
  if (!parent || element === document.body) return element.localName;
  const siblings = [...(element.parentNode?.children ?? [])].filter(({ localName }) => localName === element.localName);
  return `${placeOf(parent)} > ${CSS.escape(element.localName)}:nth-of-type(${siblings.indexOf(element) + 1})`;
}

const MAX_NAME_LENGTH = 60;
const MAX_WAYS = 4;
const NAMING_ATTRIBUTES = ["data-test", "data-test-id", "data-cy", "data-qa", "name", "aria-label", "placeholder", "data-slot"];
const TELLING_CLASS = /dialog|modal|drawer|offcanvas|sheet|menu|dropdown|popover|popup|tooltip|toast|panel|paper|card|content|backdrop|overlay/i;
// States come and go, and hashes and utilities change with every restyle.
const FICKLE_CLASS = /[\d:[\]/!]|^(css|sc|jsx|svelte|ng|is|has)-|(^|[-_])(show|shown|showing|open|opened|active|visible|hidden|fade|in|focus|focused|hover|selected|expanded|collapsed|enter|leave|entering|entered)($|[-_])/i;

/**
 * @typedef {{locator: Finder, nth: number, traceId?: string}} Way
 */

/** As a person would write it. @param {string} attribute @param {string} value */
function plainAttribute(attribute, value) {
  return /["\\\n\r\f]/.test(value) ? withAttribute(attribute, value) : `[${attribute}="${value}"]`;
}

/** The selectors that its authors gave it on purpose. @param {Element} element */
function* givenSelectors(element) {
  const id = element.getAttribute("id");
  if (id && !GENERATED_ID.test(id) && !/([A-Z].*){5}/.test(id)) yield `#${CSS.escape(id)}`;
  for (const attribute of NAMING_ATTRIBUTES) {
    const value = element.getAttribute(attribute);
    if (value && value.length <= MAX_NAME_LENGTH) yield plainAttribute(attribute, value);
  }
}

/** @param {Element} element */
export function classSelectors(element) {
  const steady = [...element.classList].filter((one) => !FICKLE_CLASS.test(one));
  /** @param {string} one */
  const rank = (one) => Number(TELLING_CLASS.test(one)) + Number(/dialog|modal|drawer|menu|tooltip/i.test(one));
  return steady.toSorted((one, other) => rank(other) - rank(one)).slice(0, 8).map((one) => `.${CSS.escape(one)}`);
}

/** Whether it is a select whose name is, or holds, what it shows. The next choice changes that. @param {Loose} element */
function namedByItsValue(element) {
  if (!element.matches("[role=combobox]:not(select), [aria-haspopup=listbox]")) return false;
  const shown = squeeze(element.matches("input") ? element.value || element.placeholder : element.textContent);
  return shown !== "" && !element.matches("[type=search]") && accessibleName(element).includes(shown);
}

/** Locators that may find it, the best first. @param {Element} element @returns {Generator<Finder>} */
function* finders(element) {
  const testId = element.getAttribute("data-testid");
  if (testId && testId.length <= MAX_NAME_LENGTH) yield { testId };
  const [role, changing] = [roleOf(element), namedByItsValue(element)];
  const given = [...givenSelectors(element)].filter((css) => !(changing && /^\[(aria-label|placeholder)=/.test(css))).map((css) => ({ css }));
  yield* given.filter(({ css }) => css.startsWith("#"));
  // The text of a container is its content, not its name.
  const titled = element.matches(`[aria-label], [aria-labelledby], :is(${CONTROLS}):not([tabindex="-1"]), [role=option], [role^=menuitem], [role=tab]`);
  const words = role && titled && !changing ? accessibleName(element) : "";
  const named = words && words.length <= MAX_NAME_LENGTH ? [{ role, name: words }] : [];
  // A number is likely to be a count or a date.
  if (!/\d/.test(words)) yield* named;
  yield* given.filter(({ css }) => !css.startsWith("#"));
  if (/^((alert)?dialog|menu|listbox|combobox|tooltip|tablist|tabpanel)$/.test(role)) yield { role };
  else if (changing) yield { css: plainAttribute("aria-haspopup", element.ariaHasPopup ?? "") };
  const classes = classSelectors(element).map((css) => ({ css }));
  yield* classes.filter(({ css }) => TELLING_CLASS.test(css));
  if (/\d/.test(words)) yield* named;
  const text = element.children.length || named.length || changing ? "" : squeeze(element.textContent);
  if (text && text.length <= MAX_NAME_LENGTH) yield { text };
  yield* classes.filter(({ css }) => !TELLING_CLASS.test(css));
  const holder = lineage(element).slice(1, 3).findIndex((above) => above.matches("[role=dialog], [role=alertdialog], [role=tooltip]"));
  if (holder >= 0) yield { css: `${plainAttribute("role", roleOf(lineage(element)[holder + 1]))}${" > *".repeat(holder)} > ${CSS.escape(element.localName)}` };
}

/**
 * @param {Element} element
 * @returns {{words: string, ways: Way[]}} The last way is its place in the document, which always works.
 */
export function naming(element) {
  const survey = new Survey();
  /** @param {Finder} locator @returns {Way & {alone: boolean}} */
  const wayOf = (locator) => {
    const alike = search(locator).filter((one) => one === element || survey.of(one).rendered);
    return { locator, nth: alike.indexOf(element), alone: alike.length === 1 };
  };
  /** @type {Way[][]} */
  const [sole, shared] = [[], []];
  const traceId = element.getAttribute("data-trace-id");
  if (traceId && traceId.length <= MAX_NAME_LENGTH) sole.push({ ...wayOf({ css: withAttribute("data-trace-id", traceId) }), traceId });
  for (const locator of finders(element)) {
    const way = wayOf(locator);
    if (way.nth >= 0 && way.alone) sole.push(way);
    // "The third More button" is something that a person would say. "The third .flex" is not.
    else if (way.nth >= 0 && (!locator.css?.startsWith(".") || TELLING_CLASS.test(locator.css))) shared.push(way);
    if (sole.length >= MAX_WAYS) break;
  }
  const label = element.matches(":read-write:not(input, textarea)") ? element.getAttribute("aria-label") : accessibleName(element);
  const fallback = element.getAttribute("name") || (GENERATED_ID.test(element.id) ? "" : element.id) || classSelectors(element)[0];
  const words = label && label.length <= MAX_NAME_LENGTH && /\p{L}/u.test(label) && element.matches(`:is(${CONTROLS}):not(dialog, [tabindex="-1"]), [role^=menuitem], [role=option], [aria-label], :not(:has(*))`) ? label : "";
  return { words: words || fallback || roleOf(element) || element.localName, ways: [...sole, ...shared, wayOf({ css: placeOf(element) })] };
}

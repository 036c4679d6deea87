// The ways to name an element in a scenario, from the one that best survives a change of the page.

import { isRendered } from "../dom/boxes.js";
import { search, withAttribute } from "../dom/locate.js";
import { accessibleName, roleOf } from "../dom/roles.js";
import { hostOrParent, inAllRoots, lineage, squeeze } from "../dom/tree.js";
import { CONTROLS, offersHand, PRESSABLE } from "./pressable.js";

// Generated ids, such as React's ":r1:", depend on what was mounted before.
const GENERATED_ID = /[:«_]r|\d/i;

/** Its place in the document, from the nearest element that has a name. @param {Element} element @returns {string} */
export function placeOf(element) {
  for (const attribute of ["data-trace-id", "data-testid", "id", "name"]) {
    const value = element.getAttribute(attribute);
    if (!value || (attribute === "id" && GENERATED_ID.test(value))) continue;
    if (inAllRoots(attribute === "id" ? `#${CSS.escape(value)}` : withAttribute(attribute, value)).length === 1) return withAttribute(attribute, value);
  }
  const parent = hostOrParent(element);
  if (!parent || element === document.body) return element.localName;
  return `${placeOf(parent)} > ${stepTo(element)}`;
}

/** From its parent. @param {Element} element */
function stepTo(element) {
  let place = 0;
  for (let /** @type {Element | null} */ one = element; one; one = one.previousElementSibling) place += Number(one.localName === element.localName);
  return `${CSS.escape(element.localName)}:nth-of-type(${place})`;
}

const MAX_NAME_LENGTH = 60;
const MAX_WAYS = 4;
const NAMING_ATTRIBUTES = ["data-test", "data-test-id", "data-cy", "data-qa", "name", "aria-label", "placeholder", "data-slot", "title", "for"];
const TELLING_CLASS = /dialog|modal|drawer|offcanvas|sheet|menu|dropdown|popover|popup|tooltip|toast|panel|paper|card|content|backdrop|overlay/i;
// States come and go, and hashes and utilities change with every restyle.
const FICKLE_CLASS = /(?<!^[a-z]{4,})\d|\d(?!$|-[a-z]{3})|[:[\]/!]|^(css|sc|jsx|svelte|ng|is|has)-|(^|[-_])(show|shown|showing|open|opened|active|visible|hidden|fade|in|focus|focused|hover|selected|expanded|collapsed|enter|leave|entering|entered|current)($|[-_])/i;
// Such as "ui5-" and "ds-v2-", before a word.
const VERSIONED_PREFIX = /^[a-z]{2,3}(-v)?\d-(?=([a-z]-)?[a-z]{4})/;
// Such as "_menu_kqzvb", "Menu_root__xKzQw", "kDhXyz" and "ab-cd".
const HASHED_CLASS = /^_|__(?=[a-z]*[A-Z])[\w-]{5}$|^(?=(.*[A-Z]){2})[a-zA-Z]{5,7}$|^([a-z]{1,2}-)?[a-z]{1,2}$/;
const STATE_WORDS = /stat(e|us)|side|align|placement|position|orientation|theme|value|trace|true|false|open|closed|active|select|expand|focus|hover|visible|hidden/i;
const MAX_HOLDERS = 6;

/**
 * @typedef {{locator: Finder, nth: number, traceId?: string}} Way
 */

/** An icon font's letters are for private use. @param {string} text */
export const withoutIcons = (text) => squeeze(text.replace(/\p{Co}/gu, ""));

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
function classSelectors(element) {
  const steady = [...element.classList].filter((one) => !FICKLE_CLASS.test(one.replace(VERSIONED_PREFIX, "")) && !HASHED_CLASS.test(one));
  /** @param {string} one */
  const rank = (one) => Number(TELLING_CLASS.test(one)) + Number(/dialog|modal|drawer|menu|tooltip/i.test(one));
  return steady.toSorted((one, other) => rank(other) - rank(one)).slice(0, 8).map((one) => `.${CSS.escape(one)}`);
}

/** The same for elements that are built alike. @param {Element} element @param {number} [levels] How many of its line count. */
export function shapeOf(element, levels = 2) {
  return lineage(element).slice(0, levels).map((one) => `${one.localName} ${roleOf(one)} ${classSelectors(one)}`).join();
}

/** What a select shows, if its name is or holds that. The next choice changes it. @param {Loose} element */
function valueInName(element) {
  if (!element.matches("[role=combobox]:not(select), [aria-haspopup=listbox]") || element.matches("[type=search]")) return "";
  const beside = () => element.parentElement?.parentElement?.textContent;
  const shown = squeeze(element.matches("input") ? element.value || element.placeholder || (element.offsetWidth < 10 ? beside() : "") : element.textContent);
  return accessibleName(element).includes(shown) ? shown : "";
}

/** Those of its data attributes that say what it is, and not how it is just now. @param {Element} element */
function dataSelectors(element) {
  const telling = [...element.attributes].filter(({ name, value }) => /^data-[a-z-]+$/.test(name) && /^[a-z][a-z _-]{2,30}$/i.test(value) && !STATE_WORDS.test(`${name} ${value}`));
  return telling.map(({ name, value }) => plainAttribute(name, value));
}

/** Locators that may find it, the best first. @param {Element} element @returns {Generator<Finder & {sole?: boolean}>} One that is `sole` is of no use with an `nth`. */
function* finders(element) {
  const testId = element.getAttribute("data-testid");
  if (testId && testId.length <= MAX_NAME_LENGTH) yield { testId };
  const [role, changing] = [roleOf(element), valueInName(element)];
  const given = [...givenSelectors(element)].filter((css) => !(changing && /^\[(aria-label|placeholder|title)=/.test(css))).map((css) => ({ css }));
  yield* given.filter(({ css }) => css.startsWith("#"));
  // The text of a container is its content, not its name.
  const titled = element.matches(`[aria-label], [aria-labelledby], :is(${CONTROLS}):not([tabindex="-1"]), [role=option], [role^=menuitem], [role=tab]`);
  const words = role && titled && !changing ? accessibleName(element) : "";
  // An icon changes with the state, and nobody can read or type it.
  const named = words && words.length <= MAX_NAME_LENGTH && words === withoutIcons(words) ? [{ role, name: words }] : [];
  // A number is likely to be a count or a date.
  if (!/\d/.test(words)) yield* named;
  yield* given.filter(({ css }) => !css.startsWith("#"));
  const label = changing && accessibleName(element).split(changing).at(-1)?.replace(/^\P{L}+/u, "");
  if (label && element.matches("[aria-label]")) yield { label, sole: true };
  if (/^((alert)?dialog|menu|listbox|combobox|tooltip|tablist|tabpanel)$/.test(role)) yield { role };
  else if (changing) yield { css: plainAttribute("aria-haspopup", element.ariaHasPopup ?? "") };
  const classes = classSelectors(element).map((css) => ({ css }));
  yield* classes.filter(({ css }) => TELLING_CLASS.test(css));
  if (/\d/.test(words)) yield* named;
  const text = element.children.length || named.length || changing ? "" : squeeze(element.textContent);
  if (text && text.length <= MAX_NAME_LENGTH) yield { text };
  yield* classes.filter(({ css }) => !TELLING_CLASS.test(css));
  const holder = lineage(element).slice(1, 4).findIndex((above) => above.matches("[role=dialog], [role=alertdialog], [role=tooltip]"));
  if (holder >= 0) {
    const around = plainAttribute("role", roleOf(lineage(element)[holder + 1])) + " > *".repeat(holder);
    yield { css: `${around} > ${CSS.escape(element.localName)}` };
    yield { css: `${around} > ${stepTo(element)}`, sole: true };
  }
  const tag = CSS.escape(element.localName);
  const marked = element.hasAttribute("role") ? plainAttribute("role", element.getAttribute("role") ?? "") : tag + (element.hasAttribute("aria-haspopup") ? "[aria-haspopup]" : "");
  const content = element.matches(CONTROLS) && !changing ? squeeze(element.textContent) : "";
  if (content && content.length <= MAX_NAME_LENGTH && !/\d/.test(content)) yield { css: marked, hasText: content, sole: marked === tag && !element.matches(PRESSABLE) };
  // A number at the end of a word is counted by the page's author, or at least in the same way each time.
  if (/^[a-z][a-z_]{3,}\d{1,2}$/i.test(element.id)) yield { css: `#${element.id}` };
  yield* dataSelectors(element).map((css) => ({ css, sole: true }));
  for (const above of lineage(element).slice(1, MAX_HOLDERS)) {
    const testId = above.getAttribute("data-testid");
    const [css] = [...(testId ? [plainAttribute("data-testid", testId)] : []), ...givenSelectors(above), ...dataSelectors(above), ...classSelectors(above)];
    for (const own of css ? [marked, ...classSelectors(element).slice(0, 1)] : []) yield { css: `${css}${above === element.parentElement ? " > " : " "}${own}`, sole: true };
  }
}

/** What a person would call it. @param {Element} element */
export function wordsOf(element) {
  const called = element.matches(`:is(${CONTROLS}):not(dialog, [tabindex="-1"]), [role^=menuitem], [role=option], [role=tab], [aria-label], :not(:has(*))`) || offersHand(element);
  const label = element.matches(":read-write:not(input, textarea)") ? element.getAttribute("aria-label") : called && (withoutIcons(accessibleName(element)) || element.closest("[title]")?.getAttribute("title") || squeeze(element.textContent));
  /** What a field or an icon in it is called. @param {string} key */
  const inner = (key) => element.matches(PRESSABLE) && element.querySelector(`[${key}]`)?.getAttribute(key)?.slice(0, MAX_NAME_LENGTH);
  const fallback = element.getAttribute("name") || (GENERATED_ID.test(element.id) ? "" : element.id) || inner("placeholder") || inner("title") || classSelectors(element)[0];
  return (label && label.length <= MAX_NAME_LENGTH && /\p{L}/u.test(label) ? label : "") || fallback || roleOf(element) || element.localName;
}

/**
 * @param {Element} element
 * @returns {{words: string, ways: Way[]}} The last way is its place in the document, which always works.
 */
export function naming(element) {
  /** @param {Finder} locator @returns {Way & {alone: boolean}} */
  const wayOf = (locator) => {
    const alike = search(locator).filter((one) => one === element || isRendered(one));
    return { locator, nth: alike.indexOf(element), alone: alike.length === 1 };
  };
  /** @type {Way[][]} */
  const [sole, shared] = [[], []];
  const traceId = element.getAttribute("data-trace-id");
  if (traceId && traceId.length <= MAX_NAME_LENGTH) sole.push({ ...wayOf({ css: withAttribute("data-trace-id", traceId) }), traceId });
  for (const { sole: onlyAlone, ...locator } of finders(element)) {
    if (onlyAlone && search(locator).length > 1) continue;
    const way = wayOf(locator);
    if (way.nth >= 0 && way.alone) sole.push(way);
    // "The third More button" is something that a person would say. "The third .flex" is not.
    else if (way.nth >= 0 && (!locator.css?.startsWith(".") || TELLING_CLASS.test(locator.css))) shared.push(way);
    if (sole.length >= MAX_WAYS) break;
  }
  return { words: wordsOf(element), ways: [...sole, ...shared, wayOf({ css: placeOf(element) })] };
}

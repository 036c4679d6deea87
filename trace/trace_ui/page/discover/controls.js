// What a user could act on now.

import { aimBox, centreOf, contains, rounded, Survey } from "../dom/boxes.js";
import { elementAt, reaches } from "../dom/hits.js";
import { elementsOf, labelled, search, selectAll } from "../dom/locate.js";
import { accessibleName, roleOf } from "../dom/roles.js";
import { allRoots, hostOrParent, inAllRoots, lineage, untilMutation } from "../dom/tree.js";
import { isShielded } from "../input/guard.js";
import { CONTROLS, selectorFor } from "./naming.js";

// Looking for controls that only their cursor gives away stops after this many elements.
const MAX_CURSOR_CHECKS = 3000;
export const PICKERS = "select, input:is([type=color], [type^=date], [type=month], [type=week], [type=time])";

/** The outermost elements that show a hand, such as a div with a click listener. */
export const handed = untilMutation(() => {
  /** @param {Element | null} element */
  const hasHand = (element) => element !== null && getComputedStyle(element).cursor === "pointer";
  const elements = inAllRoots(":not(html, head, head *, svg *)").slice(0, MAX_CURSOR_CHECKS);
  return elements.filter((element) => hasHand(element) && !hasHand(hostOrParent(element)));
});

/** Whether a click on this element leads to another origin or window, a download or a file chooser. @param {Loose} element */
export function leadsAway(element) {
  if ((element.control ?? element).matches?.("input[type=file]")) return true;
  if (!element.matches("a[href]") || element.protocol === "javascript:") return false;
  return element.origin !== location.origin || element.hasAttribute("download") || element.target === "_blank";
}

/** What a user could act on now: each control or target whose centre the pointer reaches. */
export function listControls() {
  const survey = new Survey();
  const declared = Object.keys(config.targets).filter((targetName) => !config.targets[targetName].frames.length);
  const named = [...new Set([...declared, ...labelled().keys()])].map((targetName) => ({
    targetName,
    elements: elementsOf(targetName).filter((element) => survey.of(element).rendered),
  }));
  /** @type {Map<string, Map<string, Element[]>>} */
  const byRole = new Map();
  /** @param {string} role */
  const namesOfRole = (role) => {
    const known = byRole.get(role) ?? Map.groupBy(search({ role }), accessibleName);
    byRole.set(role, known);
    return known;
  };
  const candidates = new Set([...named.flatMap(({ elements }) => elements), ...selectAll(CONTROLS), ...handed()]);
  return [...candidates].flatMap((/** @type {Loose} */ element) => {
    const placement = survey.of(element);
    const { x, y } = centreOf(aimBox(placement));
    if (!contains(placement.shown, { x, y }) || placement.opacity <= 0.01 || element.matches(":disabled")) return [];
    const hit = elementAt(x, y);
    if (!reaches(element, hit)) return [];
    const line = lineage(hit);
    /** @param {Element[]} among */
    const namesOf = (among) => named.filter(({ elements }) => elements.some((one) => among.includes(one)));
    const role = roleOf(element) || null;
    const words = accessibleName(element).slice(0, 200);
    const targets = namesOf([element]).map(({ targetName, elements }) => [targetName, elements.indexOf(element)]);
    const selector = targets.length ? "" : selectorFor(element);
    // A path does not say which side of a shadow boundary it means.
    const alike = selector && allRoots().length > 1 ? selectAll(selector).filter((one) => survey.of(one).rendered) : [element];
    if (!alike.includes(element)) return [];
    return {
      targets,
      within: namesOf([...line, element]).map(({ targetName }) => targetName),
      selector,
      nth: alike.indexOf(element),
      role,
      name: words,
      // A number is likely to be a count or a date.
      byName: selector.includes(":nth-of-type") && /^[a-z]+$/.test(role ?? "") && /^\D{1,60}$/.test(words) && namesOfRole(role ?? "").get(words)?.length === 1,
      rect: rounded(placement.box),
      editable: element.matches(":read-write"),
      leaves: line.some(leadsAway),
      picker: line.some((above) => above.matches(PICKERS)),
      shielded: isShielded([...line, element]),
    };
  });
}

/** Let input aim at a locator by this name. It is not enumerable, so no frame samples it. @param {string} targetName @param {Partial<Locator>} locator */
export function nameControl(targetName, locator) {
  if (!Object.hasOwn(config.targets, targetName)) Object.defineProperty(config.targets, targetName, { value: { ...locator, frames: [] } });
}

// What a user could act on now. explore/controls.py explains the fields.

import { scope } from "../clock/natives.js";
import { aimBox, centreOf, contains, rounded, Survey } from "../dom/boxes.js";
import { elementAt, reaches } from "../dom/hits.js";
import { elementsOf, labelled, selectAll } from "../dom/locate.js";
import { accessibleName, roleOf } from "../dom/roles.js";
import { describe, hostOrParent, idOf, lineage, squeeze } from "../dom/tree.js";
import { pressRefusal } from "../input/guard.js";
import { classSelectors, naming, placeOf } from "./naming.js";
import { CONTROLS, handed, leadsAway, PICKERS } from "./pressable.js";

const OPENERS =
  "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], [aria-controls], [popovertarget], [commandfor], summary, [role=tab], " +
  "[data-bs-toggle], [data-toggle], [data-modal-toggle], [data-dropdown-toggle], [data-micromodal-trigger]";
const TIP_OWNERS = "[aria-describedby], [data-tooltip], [data-tip], [data-tippy-content], [data-tooltip-id], [interestfor]";
const SUGGESTERS = "input:is([role=combobox], [aria-autocomplete], [type=search]):read-write";
const BUTTONS = `${OPENERS}, button, [role=button], input[type=button], [onclick], a[href^='#']`;
const MAX_OPTIONS = 20;

/** The controls of the last list, by id. @type {Map<number, Element>} */
let listed = new Map();
/** For each target, what it last matched and what that then said. @type {Map<string, [Element, string][]>} */
const lastMatches = new Map();
/** @type {Set<string>} */
const renamed = new Set();

/** @param {import("../dom/boxes.js").Placement} placement */
export function isPresent(placement) {
  const { shown, box, opacity } = placement;
  const { width, height } = shown ?? box;
  return !placement.boxless && opacity > 0.01 && width > 2 && height > 2 && (shown !== null || placement.inScrollReach);
}

/** Whether a click, or Enter in a field, follows a link or sends a form. @param {Loose} element */
function navigates(element) {
  if (element.matches(OPENERS)) return false;
  const link = element.closest("a[href]");
  if (link) return link.protocol !== "javascript:" && !/^#(?!!?\/)/.test(link.getAttribute("href"));
  return Boolean(element.form) && element.form.getAttribute("method") !== "dialog" && element.matches("input:read-write, [type=submit], [type=image], button:not([type])");
}

/** Whether a click does that, leaves the app or changes a setting. @param {Element} element */
function commits(element) {
  if (lineage(element).some(leadsAway)) return true;
  return navigates(element) || (!element.matches(OPENERS) && element.matches("[type=reset], [role=switch], [role=checkbox], [role=radio], label"));
}

/** @param {Element} element */
function promiseOf(element) {
  return 2 * Number(element.matches(`${OPENERS}, ${TIP_OWNERS}, ${SUGGESTERS}`)) + Number(element.matches("[data-trace-id]"));
}

/** What may make it open something, with nothing else coming of it. @param {Element} element @param {boolean} showsHand */
function useOf(element, showsHand) {
  if (element.matches("[aria-disabled=true], select, [role=tablist], [role=tabpanel]")) return null;
  if (element.matches(SUGGESTERS)) return "type";
  if (element.matches(":read-write, input:not([type=button], [role=combobox])")) return null;
  const pressable = showsHand || element.matches(BUTTONS);
  if (!pressable && !element.matches(`${TIP_OWNERS}, [tabindex="0"], [data-trace-id]:not(:has(*))`)) return null;
  if (commits(element)) return promiseOf(element) ? "hover" : null;
  return pressable ? "click" : "hover";
}

/** @param {HTMLSelectElement} select */
function otherOptions(select) {
  const others = [...select.options].filter((option) => !option.matches(":checked, :disabled, [hidden]"));
  return others.slice(0, MAX_OPTIONS).map(({ label }) => squeeze(label).slice(0, 10000));
}

/** @param {boolean} reachableOnly Leave out those whose centre the pointer does not reach as the page is now. */
function listControls(reachableOnly) {
  const survey = new Survey();
  const declared = Object.getOwnPropertyNames(config.targets).filter((targetName) => !config.targets[targetName].frames.length);
  const named = [...new Set([...declared, ...labelled().keys()])].map((targetName) => ({
    targetName,
    elements: elementsOf(targetName).filter((element) => survey.of(element).rendered),
  }));
  /** @param {Element[]} among */
  const namesOf = (among) => named.filter(({ elements }) => elements.some((one) => among.includes(one)));
  const hands = new Set(handed());
  const candidates = new Set([...selectAll(`${CONTROLS}, ${OPENERS}, ${TIP_OWNERS}`), ...hands, ...named.flatMap(({ elements }) => elements)]);
  listed = new Map();
  return [...candidates].flatMap((element) => {
    const placement = survey.of(element);
    const { x, y } = centreOf(aimBox(placement));
    const under = contains(placement.shown, { x, y }) && placement.opacity > 0.01 ? elementAt(x, y) : null;
    const hit = under && reaches(element, under) ? under : null;
    if (element.matches(":disabled") || !(hit || (!reachableOnly && isPresent(placement)))) return [];
    const line = lineage(hit ?? element);
    const refusal = pressRefusal(element);
    listed.set(idOf(element), element);
    return {
      id: idOf(element),
      place: placeOf(element),
      targets: namesOf([element]).map(({ targetName, elements }) => [targetName, elements.indexOf(element)]),
      within: namesOf([...line, element]).map(({ targetName }) => targetName),
      role: roleOf(element),
      rect: rounded(placement.box),
      editable: element.matches(":read-write"),
      picker: line.some((above) => above.matches(PICKERS)),
      options: element instanceof HTMLSelectElement ? otherOptions(element) : [],
      navigates: navigates(element),
      refusal: refusal ?? (line[0] === element ? null : pressRefusal(line[0])),
      harm: refusal === "harmful" ? accessibleName(element) || describe(element) : "",
      use: useOf(element, hands.has(element)),
      promise: promiseOf(element),
    };
  });
}

/** The costly part, for a control of the last list. @param {number} id */
function describeControl(id) {
  const element = listed.get(id);
  if (!element?.isConnected) return null;
  return {
    ...naming(element),
    shape: lineage(element).slice(0, 2).map((one) => `${one.localName} ${roleOf(one)} ${classSelectors(one)}`).join(),
    tabs: element.matches("[role=tab][aria-selected]") ? placeOf(element.closest("[role=tablist]") ?? hostOrParent(element) ?? element) : null,
    announces: element.matches("[aria-haspopup]:not([aria-haspopup=false])"),
    expanded: element.matches("[aria-expanded=true], [aria-selected=true], details[open] > summary"),
    bootstrap: element.matches(":is([data-bs-toggle], [data-toggle]):is([data-bs-target], [data-target], [href])"),
  };
}

/** The targets that have lost an element only because its words changed, as a select's do with each choice. */
function renamedTargets() {
  /** @param {Element} element */
  const wordsOf = (element) => `${accessibleName(element)} ${squeeze(element.textContent)} ${element.getAttribute("placeholder")}`;
  for (const [targetName, { css, name, text, label, placeholder, hasText }] of Object.entries(config.targets)) {
    if (!(name ?? text ?? label ?? placeholder ?? hasText ?? /\[(aria-label|placeholder|title)/.test(css ?? ""))) continue;
    const [before, now] = [lastMatches.get(targetName) ?? [], elementsOf(targetName)];
    if (before.some(([one, words]) => !now.includes(one) && one.checkVisibility() && wordsOf(one) !== words)) renamed.add(targetName);
    if (now.length) lastMatches.set(targetName, now.map((one) => [one, wordsOf(one)]));
  }
  return [...renamed];
}

export const controlCommands = {
  listControls,
  describeControl,
  renamedTargets,
  /** The history that a page can see ends where its origin does. */
  surroundings: () => ({ origin: location.origin, opened: Boolean(window.opener), back: scope.navigation?.canGoBack, forward: scope.navigation?.canGoForward }),
  /** Let input aim at a locator by this name. It is not enumerable, so no frame samples it. @param {string} targetName @param {Finder} locator */
  nameTarget(targetName, locator) {
    if (!Object.keys(config.targets).includes(targetName)) Object.defineProperty(config.targets, targetName, { value: { frames: [], ...locator }, configurable: true });
  },
};

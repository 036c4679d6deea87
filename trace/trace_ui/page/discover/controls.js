// What a user could act on now. explore/controls.py explains the fields.

import { native } from "../clock/natives.js";
import { aimBox, centreOf, contains, intersect, isRendered, rounded, Survey } from "../dom/boxes.js";
import { reaches } from "../dom/hits.js";
import { elementsOf, labelled } from "../dom/locate.js";
import { accessibleName, roleOf } from "../dom/roles.js";
import { describe, hostOrParent, idOf, lineage, squeeze } from "../dom/tree.js";
import { pressRefusal } from "../input/guard.js";
import { naming, placeOf, shapeOf, withoutIcons, wordsOf } from "./naming.js";
import { CONTROLS, hasAttribute, leadsAway, offersHand, OPENERS, PICKERS, PRESSABLE, saysItOpens } from "./pressable.js";
import { inSight, isPresent } from "./sight.js";

const TIP_OWNERS = "[aria-describedby], [interestfor]";
const TIP_ATTRIBUTE = /^data-(.*tooltip|tip)/;
const FIELDS = "input:is(:not([type]), [type=text], [type=search])";
const SUGGESTERS = "input:is([role=combobox], [aria-autocomplete], [type=search]):read-write";
const BUTTONS = `${OPENERS}, button, [role=button], input[type=button], [onclick], a[href^='#'], [role^=menuitem], [role=combobox]`;
const MAX_TITLE = 80;
const MAX_OPTIONS = 20;

/** The controls that have been listed, by id. @type {Map<number, WeakRef<Element>>} */
const listed = new Map();
/** For each target, what it last matched and what that then said. @type {Map<string, [Element, string][]>} */
const lastMatches = new Map();
/** @type {Set<string>} */
const renamed = new Set();

/** @param {Element} element */
const ownsTip = (element) => element.matches(TIP_OWNERS) || hasAttribute(element, TIP_ATTRIBUTE);

/** A label for a box that nobody sees is a switch made of CSS. @param {Loose} element */
function isCssSwitch(element) {
  const box = element.localName === "label" && element.control;
  return box && box.type === "checkbox" && !element.contains(box) && !isPresent(new Survey().of(box));
}

/** Whether a click, or Enter in a field, follows a link or sends a form. @param {Loose} element */
function navigates(element) {
  if (saysItOpens(element)) return false;
  const link = element.closest("a[href]");
  if (link) return link.protocol !== "javascript:" && !/^#(?!!?\/)/.test(link.getAttribute("href"));
  return Boolean(element.form) && element.form.getAttribute("method") !== "dialog" && element.matches("input:read-write, [type=submit], [type=image], button:not([type])");
}

/** Whether a click does that, leaves the app or changes a setting. @param {Element} element */
function commits(element) {
  if (lineage(element).some(leadsAway)) return true;
  return navigates(element) || (!saysItOpens(element) && !isCssSwitch(element) && element.matches("[type=reset], [role=switch], [role=checkbox], [role=radio], label"));
}

/** @param {Element} element */
function promiseOf(element) {
  return 2 * Number(saysItOpens(element) || ownsTip(element) || element.matches(`${SUGGESTERS}, [role=combobox], input[readonly]`)) + Number(element.matches("[data-trace-id]"));
}

/** What may make it open something, with nothing else coming of it. @param {Element} element @param {boolean} showsHand */
function useOf(element, showsHand) {
  if (element.matches("[aria-disabled=true], select, [role=option], [role=tablist], [role=tabpanel]")) return null;
  if (element.matches(FIELDS)) return element.matches(":read-write") ? "type" : "click";
  if (element.matches(":read-write, input:not([type=button], [role=combobox])")) return null;
  const pressable = showsHand || saysItOpens(element) || isCssSwitch(element) || element.matches(BUTTONS);
  if (!pressable && !ownsTip(element) && !element.matches(`[tabindex="0"]:not(:has(${PRESSABLE})), [data-trace-id]:not(:has(*))`)) return null;
  if (commits(element)) return promiseOf(element) ? "hover" : null;
  return pressable ? "click" : "hover";
}

/** @param {HTMLSelectElement} select */
function otherOptions(select) {
  const others = [...select.options].filter((option) => !option.matches(":checked, :disabled, [hidden]"));
  return others.slice(0, MAX_OPTIONS).map(({ label }) => squeeze(label).slice(0, 10000));
}

/** @param {Element[]} elements */
function controlsAmong(elements) {
  return elements.filter((one) => one.matches(CONTROLS) || saysItOpens(one) || ownsTip(one) || offersHand(one));
}

/** Those whose centre the pointer reaches as the page is now. */
function listControls() {
  const survey = new Survey();
  const declared = Object.getOwnPropertyNames(config.targets).filter((targetName) => !config.targets[targetName].frames.length);
  const named = [...new Set([...declared, ...labelled().keys()])].map((targetName) => ({
    targetName,
    elements: elementsOf(targetName).filter(isRendered),
  }));
  /** @param {Element[]} among */
  const namesOf = (among) => named.filter(({ elements }) => elements.some((one) => among.includes(one)));
  const candidates = new Set([...controlsAmong(inSight()), ...named.flatMap(({ elements }) => elements)]);
  return [...candidates].flatMap((element) => {
    if (!intersect(element.getBoundingClientRect(), survey.viewport) && element.checkVisibility()) return [];
    const placement = survey.of(element);
    const { x, y } = centreOf(aimBox(placement));
    const under = contains(placement.shown, { x, y }) && placement.opacity > 0.01 ? survey.at(x, y) : null;
    const hit = under && reaches(element, under) ? under : null;
    if (element.matches(":disabled") || !hit) return [];
    const line = lineage(hit);
    const refusal = pressRefusal(element);
    listed.set(idOf(element), new WeakRef(element));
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
    };
  });
}

/** Those that may open something, or that look harmful. inference/triggers.py explains the fields. @param {Element[]} elements @param {Survey} survey */
export function sketchesAmong(elements, survey) {
  /** A select's field may be no wider than its caret. @param {Element} one */
  const shows = (one) => isPresent(survey.of(one)) || (one.matches("input[role=combobox]") && survey.of(one).shown !== null);
  const present = new Set(controlsAmong(elements).filter((one) => !one.matches(":disabled") && shows(one)));
  /** @param {Element} one */
  const merit = (one) => 2 * promiseOf(one) + Number(one.matches(PRESSABLE));
  // A control and its wrapper would show the same.
  for (const inner of [...present].reverse()) {
    const { width, height } = survey.of(inner).box;
    for (const outer of lineage(inner).slice(1).filter((one) => present.has(one))) {
      if (survey.of(outer).box.height > 2 * height + 8) {
        // A click on a whole pane would land on something in it.
        if (!outer.matches(PRESSABLE) && !offersHand(outer)) present.delete(outer);
      } else if (inner.matches(`${FIELDS}:read-write`)) present.delete(width > survey.of(outer).box.width / 2 || inner.matches(SUGGESTERS) ? outer : inner);
      else if (wordsOf(outer) === wordsOf(inner) && useOf(inner, true)) present.delete(merit(inner) > merit(outer) ? outer : inner);
    }
  }
  return [...present].flatMap((element) => {
    const [use, refusal] = [useOf(element, offersHand(element)), pressRefusal(element)];
    if (refusal !== "harmful" && !use) return [];
    listed.set(idOf(element), new WeakRef(element));
    return {
      id: idOf(element),
      words: wordsOf(element),
      shape: shapeOf(element),
      use: refusal && use !== "hover" ? null : use,
      harmful: refusal === "harmful",
      promise: promiseOf(element),
      selected: element.matches("[role=tab][aria-selected=true]"),
    };
  });
}

/** The next control in the same row that is built like it, as filters and page numbers are. @param {Element} element */
function peerOf(element) {
  const row = [...(element.parentElement?.parentElement?.querySelectorAll(element.localName) ?? [])].slice(0, MAX_OPTIONS);
  /** @param {Element} one */
  const suits = (one) => one !== element && one.checkVisibility() && !one.matches(":disabled") && shapeOf(one) === shapeOf(element) && useOf(one, offersHand(one)) === "click" && !pressRefusal(one);
  return [...row.slice(row.indexOf(element) + 1), ...row].find(suits);
}

/** The costly part, for a control that has been listed. @param {number} id @param {boolean} [ofPeer] Describe its peer instead. */
function describeControl(id, ofPeer) {
  /** @type {Loose} */
  const own = listed.get(id)?.deref();
  const element = ofPeer && own?.isConnected ? peerOf(own) : own;
  if (!element?.isConnected) return null;
  const list = element.matches("[role=tab]") ? (element.closest("[role=tablist]") ?? hostOrParent(element)) : null;
  return {
    ...naming(element),
    shape: shapeOf(element),
    tabs: list?.querySelector("[role=tab][aria-selected=true]") ? placeOf(list) : null,
    announces: element.matches("[aria-haspopup]:not([aria-haspopup=false])"),
    title: (withoutIcons(accessibleName(element)) || element.title || squeeze(element.innerText) || wordsOf(element)).slice(0, MAX_TITLE),
    suggests: element.matches(SUGGESTERS),
    expanded: element.matches("[aria-expanded=true], [aria-selected=true], details[open] > summary"),
  };
}

/** The targets that have lost an element only because its words changed, as a select's do with each choice. False if none can. */
function renamedTargets() {
  /** @param {Element} element */
  const saidBy = (element) => `${accessibleName(element)} ${squeeze(element.textContent)} ${element.getAttribute("placeholder")}`;
  const worded = Object.entries(config.targets).filter(
    ([, { css, name, text, label, placeholder, hasText }]) => name ?? text ?? label ?? placeholder ?? hasText ?? /\[(aria-label|placeholder|title)/.test(css ?? ""),
  );
  if (!worded.length) return false;
  for (const [targetName] of worded) {
    const [before, now] = [lastMatches.get(targetName) ?? [], elementsOf(targetName)];
    if (before.some(([one, words]) => !now.includes(one) && one.checkVisibility() && saidBy(one) !== words)) renamed.add(targetName);
    if (now.length) lastMatches.set(targetName, now.map((one) => [one, saidBy(one)]));
  }
  return [...renamed];
}

export const controlCommands = {
  listControls,
  listSketches: () => sketchesAmong(inSight(), new Survey()),
  describeControl,
  renamedTargets,
  /** The history that a page can see ends where its origin does. */
  surroundings: () => ({ origin: location.origin, opened: Boolean(window.opener), back: native.navigation?.canGoBack, forward: native.navigation?.canGoForward }),
  /** Let input aim at a locator by this name. It is not enumerable, so no frame samples it. @param {string} targetName @param {Finder} locator */
  nameTarget(targetName, locator) {
    if (!Object.keys(config.targets).includes(targetName)) Object.defineProperty(config.targets, targetName, { value: { frames: [], ...locator }, configurable: true });
  },
};

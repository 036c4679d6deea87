// For `trace init`: what appeared after a control was tried.

import { centreOf, contains, Survey } from "../dom/boxes.js";
import { elementAt, isTabbable } from "../dom/hits.js";
import { elementsOf, search } from "../dom/locate.js";
import { accessibleName, contentOf, roleOf } from "../dom/roles.js";
import { inAllRoots, lineage, paintedSubtree, squeeze } from "../dom/tree.js";
import { aiming } from "../input/aim.js";
import { Measurer } from "../measure/sample.js";
import { pressRefusal } from "../input/guard.js";
import { isPresent } from "./controls.js";
import { CLOSES } from "./harm.js";
import { naming, placeOf } from "./naming.js";
import { CONTROLS } from "./pressable.js";
import { surroundings, tabMarker } from "./surroundings.js";

const MAX_SURVEYED = 20000;
const POPUPS = "dialog, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [role=status], [role=alert]";

/** What was there to see at the last mark. @type {Set<Element>} */
let marked = new Set();

/** @param {Survey} survey */
function presentElements(survey) {
  const elements = inAllRoots(":not(html, body, head, head *, svg *)");
  // Popups are mostly mounted at the end.
  return elements.slice(-MAX_SURVEYED).filter((element) => isPresent(survey.of(element)));
}

/** The outermost of the elements that were not there at the mark. @param {Set<Element>} fresh */
function freshRoots(fresh) {
  return [...fresh].filter((element) => !lineage(element).slice(1).some((above) => fresh.has(above)));
}

/** @param {Survey} survey */
function freshElements(survey) {
  return new Set(presentElements(survey).filter((element) => !marked.has(element)));
}

/** @param {Element} element */
function hasContent(element) {
  return squeeze(contentOf(element)) !== "" || element.matches(`${POPUPS}, [data-trace-id], :has(button, input, img, a, svg)`);
}

/** @param {Box} box */
function fillsViewport({ width, height }) {
  return width >= innerWidth * 0.95 && height >= innerHeight * 0.95;
}

/**
 * The box that a user would call the popup: not the backdrop, nor a wrapper that only places it.
 * @param {Element} root @param {Set<Element>} fresh @param {Survey} survey
 * @returns {Element | null}
 */
function surfaceOf(root, fresh, survey) {
  const { style, box } = survey.of(root);
  const paints = !/^rgba\(.*, 0\)$/.test(style.backgroundColor) || style.backgroundImage !== "none" || style.boxShadow !== "none";
  if (!fillsViewport(box) && (paints || root.matches("[data-trace-id]"))) return root;
  const inner = freshRoots(new Set([...paintedSubtree(root)].filter((one) => one !== root && fresh.has(one)))).filter(hasContent);
  const surface = inner.length === 1 && !inner[0].matches("a, button, p, li") ? surfaceOf(inner[0], fresh, survey) : null;
  return surface ?? (fillsViewport(box) && !root.matches(POPUPS) ? null : root);
}

/**
 * What the trigger has brought up since the mark, or null.
 * @param {string} triggerName @param {number} nth @param {string[]} ambient What appears on this page with no input.
 */
function findPanel(triggerName, nth, ambient) {
  const survey = new Survey();
  const trigger = aiming.element?.isConnected ? aiming.element : elementsOf(triggerName)[nth];
  const triggerBox = trigger && survey.of(trigger).box;
  const fresh = freshElements(survey);
  /** A ripple or a changed icon. @param {Element} element */
  const decorates = (element) => lineage(element).includes(trigger) && !element.matches(POPUPS) && (!hasContent(element) || contains(triggerBox, centreOf(survey.of(element).box)));
  /** A label that moves up as its field takes the focus. @param {Element} element */
  const labels = (element) => element.localName === "label" && !element.querySelector("input");
  const controlled = trigger?.getAttribute("aria-controls")?.split(" ") ?? [];
  const panels = freshRoots(fresh).slice(-50).flatMap((root) => {
    if (decorates(root) || labels(root) || root === trigger || !hasContent(root) || ambient.includes(placeOf(root))) return [];
    const above = lineage(root).filter((one) => !marked.has(one) && !lineage(trigger).includes(one));
    const floating = [root, ...above].some((one) => /fixed|absolute/.test(survey.of(one).position));
    const element = floating ? (surfaceOf(root, fresh, survey) ?? root) : root;
    const inside = [...paintedSubtree(element)].filter((one) => survey.of(one).rendered);
    const kin = [element, ...lineage(element).filter((one) => fresh.has(one) || above.includes(one)), ...(floating ? inside : [])];
    // Some kits wrap a menu in a dialog.
    const list = trigger?.matches("[aria-haspopup=true], [aria-haspopup=menu], [aria-haspopup=listbox]") && kin.find((one) => one.matches("[role=menu], [role=listbox]"));
    const stated = list || kin.find((one) => one.matches(POPUPS) && !one.matches("[popover]:not([role], dialog)"));
    const { width, height } = survey.of(element).box;
    const rank = 8 * Number(kin.some(({ id }) => controlled.includes(id))) + 4 * Number(Boolean(stated)) + 2 * Number(floating) + Number(element.matches("[data-trace-id]"));
    return { element, floating, inside, kin, role: stated ? roleOf(stated) : "", rank: rank + Math.min(width * height, 1e7) / 2e7 };
  });
  const best = panels.sort((one, other) => other.rank - one.rank)[0];
  if (!best) return null;
  const { element, floating, inside, kin, role } = best;
  const buttons = inside.filter((one) => one.matches("button, [role=button], a[href^='#']") && !one.matches(":disabled") && !pressRefusal(one));
  /** Markup often says so where an icon says nothing. @param {Element} one */
  const dismisses = (one) => one.matches("[command=close], [popovertargetaction=hide]") || one.getAttributeNames().some((key) => /^data-.*(dismiss|close)$/.test(key));
  const closer = buttons.find((one) => CLOSES.test(accessibleName(one))) ?? buttons.find((one) => dismisses(one) && !one.matches("[type=submit]"));
  return {
    ...naming(element),
    floating,
    role,
    modal: kin.some((one) => one.matches(":modal, [aria-modal=true]")),
    tabStops: inside.filter(isTabbable).length,
    closer: closer ? naming(closer) : null,
    address: location.pathname,
    around: surroundings(element, trigger, survey),
  };
}

/** How the first visible match of a locator looks now, and the trigger. @param {Finder} locator @param {string} triggerName @param {number} nth */
function look(locator, triggerName, nth) {
  const measurer = new Measurer(null);
  const element = search(locator).find((one) => isPresent(measurer.survey.of(one)));
  const trigger = elementsOf(triggerName).filter((one) => measurer.survey.of(one).rendered)[nth];
  return [element, trigger].map((one) => (one ? measurer.match(one, { probed: true }) : null));
}

/** A place for the pointer with nothing under it that reacts, and as far as can be from `from`. @param {Position} from */
function quietPoint(from) {
  const points = [0.02, 0.3, 0.6, 0.85].flatMap((x) => [0.02, 0.5, 0.85].map((y) => ({ x: Math.round(x * innerWidth), y: Math.round(y * innerHeight) })));
  /** @param {Position} point */
  const merit = ({ x, y }) => Math.hypot(x - from.x, y - from.y) - 1e4 * Number(lineage(elementAt(x, y)).some((one) => one.matches(CONTROLS)));
  return points.sort((one, other) => merit(other) - merit(one))[0];
}

export const probeCommands = {
  findPanel,
  look,
  quietPoint,
  tabMarker,
  /** @param {Finder} locator @param {number} nth */
  findsAimed: (locator, nth) => search(locator).filter((one) => new Survey().of(one).rendered)[nth] === aiming.element,
  whereabouts: () => [location.href, inAllRoots("input[type=password], [autocomplete^=username]").some((one) => one.checkVisibility())],
  mark: () => ((marked = new Set(presentElements(new Survey()))), location.pathname),
  listFresh: () => freshRoots(freshElements(new Survey())).slice(-200).map(placeOf),
};

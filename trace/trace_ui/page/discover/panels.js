// What appeared after a control was tried.

import { centreOf, contains, Survey, viewportBox } from "../dom/boxes.js";
import { elementAt, isTabbable } from "../dom/hits.js";
import { elementsOf, search } from "../dom/locate.js";
import { accessibleName, contentOf, roleOf } from "../dom/roles.js";
import { lineage, paintedSubtree, squeeze } from "../dom/tree.js";
import { aim, aiming } from "../input/aim.js";
import { Measurer } from "../measure/sample.js";
import { pressRefusal } from "../input/guard.js";
import { sketchesAmong } from "./controls.js";
import { CLOSES } from "./harm.js";
import { linksAmong, whereabouts } from "./links.js";
import { naming, placeOf, shapeOf } from "./naming.js";
import { CONTROLS, offersHand, PRESSABLE } from "./pressable.js";
import { inSight, isPresent } from "./sight.js";
import { surroundings, tabMarker } from "./surroundings.js";

const POPUPS = "dialog, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [role=status], [role=alert]";

const LEAST_SLIDE_PX = 50;
const SLIDE_LEVELS = 6;
const LEAST_ROWS = 4;

/** What was there to see at the last mark. @type {Set<Element>} */
let marked = new Set();

/** Where each element in sight began at the last mark, even if it was clipped away. @type {Map<Element, number>} */
let lefts = new Map();

/** The controls that there were when the page had loaded. */
let home = "";

/** The same whenever the page offers the same, even if it has drawn it anew. */
function offer() {
  const survey = new Survey();
  /** @param {Element} one */
  const stateOf = (one) => `${one.localName} ${one.matches("[aria-expanded=true], [aria-selected=true]")} ${one.textContent?.slice(0, 20).replace(/\d/g, "")}`;
  const offered = inSight().filter((one) => one.matches(`${PRESSABLE}, dialog, [role=dialog], [role=menu]`) && isPresent(survey.of(one)));
  return `${[...new Set(offered.map(stateOf))]}`;
}

/** @param {string | null} triggerName It is brought into view first, so that scrolling brings up nothing. @param {number} nth */
function mark(triggerName, nth) {
  if (triggerName) aim(triggerName, nth, null);
  const [elements, survey] = [inSight(), new Survey()];
  marked = new Set(elements.filter((element) => isPresent(survey.of(element))));
  lefts = new Map(elements.map((element) => [element, survey.of(element).box.x]));
  return address();
}

/** Without the query, and with the fragment only if it is a route. */
const address = () => location.pathname + (/^#!?\/[^?]*/.exec(location.hash) ?? "");

/** The controls and links that were not there at the mark. */
function listRevealed() {
  const survey = new Survey();
  const fresh = [...freshElements(survey)];
  return [sketchesAmong(fresh, survey), linksAmong(fresh)];
}

/** @param {Loose} style */
function paints(style) {
  return !/^rgba\(.*, 0\)$/.test(style.backgroundColor) || style.backgroundImage !== "none" || style.boxShadow !== "none";
}

/** Some layouts place every pane absolutely, from edge to edge of the one around it. @param {Element} element @param {Survey} survey */
function isPane(element, survey) {
  const { position, block, box, style } = survey.of(element);
  if (element.matches("[role=tabpanel]")) return true;
  if (position !== "absolute" || !block || block.position === "fixed" || style.boxShadow !== "none" || element.matches(POPUPS)) return false;
  const siblings = [...(element.parentElement?.children ?? [])].filter((one) => one !== element && marked.has(one));
  const tiles = siblings.map((one) => survey.of(one)).filter((one) => one.position === "absolute");
  const [around, others] = [block.box, tiles.map((one) => one.box)];
  // What fills the window over another that does is a layer on top of it.
  if (fillsViewport(box) && tiles.some((one) => isPresent(one) && fillsViewport(one.box))) return false;
  /** @param {Box} one */
  const spans = (one) => Math.abs(one.width - around.width) <= 2 && Math.abs(one.x - around.x) <= 2;
  const isColumn = Math.abs(box.height - around.height) <= 2 && Math.abs(box.y - around.y) <= 2;
  if (isColumn && (block.position === "absolute" || others.length > 0)) return true;
  // Rows share out the room, where a list that drops down would cover the next one.
  return spans(box) && others.some(spans) && others.every(({ y, height }) => y + height <= box.y + 2 || y >= box.y + box.height - 2);
}

/** Whether it holds nothing but things to choose from, one below another. @param {Element} panel @param {Element[]} inside @param {Survey} survey */
function isList(panel, inside, survey) {
  const items = inside.filter((one) => one !== panel && (one.matches("a[href], button, [role=option], [role^=menuitem]") || offersHand(one)));
  const stacked = items.every((one, index) => !index || survey.of(one).box.y > survey.of(items[index - 1]).box.y + 4);
  /** @param {Element[]} elements */
  const letters = (elements) => elements.reduce((sum, one) => sum + squeeze(one.textContent).replaceAll(" ", "").length, 0);
  return items.length > 1 && stacked && letters(items) >= 0.8 * letters([panel]) && !inside.some((one) => one.matches("input, select, textarea"));
}

/** Whether it is one of a list of the likes of it, as a tree's row is. @param {Element} element @param {Survey} survey */
function isRow(element, survey) {
  const shown = [...(element.parentElement?.children ?? [])].filter((one) => isPresent(survey.of(one)));
  const shape = shapeOf(element, 1);
  return shape.includes(".") && shown.slice(0, 50).filter((one) => shapeOf(one, 1) === shape).length >= LEAST_ROWS;
}

/** @param {Element} panel @param {Element[]} inside */
function isOneButton(panel, inside) {
  const buttons = inside.filter((one) => one.matches(PRESSABLE));
  return buttons.length === 1 && buttons[0].matches("button") && squeeze(buttons[0].textContent) === squeeze(panel.textContent);
}

/** Whether it has slid in from the side, near the trigger, and pushed the likes of it out. @param {Element} element @param {Element | undefined} trigger @param {Survey} survey */
function hasSlidIn(element, trigger, survey) {
  /** @param {Element} one */
  const shift = (one) => survey.of(one).box.x - (lefts.get(one) ?? NaN);
  /** @param {Element} one */
  const madeWay = (one) => marked.has(one) && one.localName === element.localName && Math.abs(shift(one) - shift(element)) < 2;
  const near = lineage(element).slice(1, SLIDE_LEVELS).some((above) => above !== document.body && lineage(trigger ?? null).includes(above));
  return Math.abs(shift(element)) > LEAST_SLIDE_PX && near && [...(element.parentElement?.children ?? [])].some(madeWay);
}

/** The outermost of the elements that were not there at the mark. @param {Set<Element>} fresh */
function freshRoots(fresh) {
  return [...fresh].filter((element) => !lineage(element).slice(1).some((above) => fresh.has(above)));
}

/** @param {Survey} survey */
function freshElements(survey) {
  return new Set(inSight().filter((element) => !marked.has(element) && isPresent(survey.of(element))));
}

/** @param {Element} element */
function hasContent(element) {
  return squeeze(contentOf(element)) !== "" || element.matches(`${POPUPS}, [data-trace-id], :has(button, input, img, a, svg)`);
}

/** @param {Box} box */
function fillsViewport({ width, height }) {
  const view = viewportBox();
  return width >= view.width * 0.95 && height >= view.height * 0.95;
}

/**
 * The box that a user would call the popup: not the backdrop, nor a wrapper that only places it.
 * @param {Element} root @param {Set<Element>} fresh @param {Survey} survey
 * @returns {Element | null}
 */
function surfaceOf(root, fresh, survey) {
  const { style, box } = survey.of(root);
  if (!fillsViewport(box) && (paints(style) || root.matches("[data-trace-id]"))) return root;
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
    if (decorates(root) || labels(root) || root === trigger || root.matches("[role=option], :read-write:not(input, textarea, [contenteditable])")) return [];
    const slid = hasSlidIn(root, trigger, survey);
    if (!slid && (!hasContent(root) || ambient.includes(placeOf(root)))) return [];
    const above = lineage(root).filter((one) => !marked.has(one) && !lineage(trigger).includes(one));
    const floating = !slid && [root, ...above].some((one) => /fixed|absolute/.test(survey.of(one).position) && !isPane(one, survey));
    const element = floating ? (surfaceOf(root, fresh, survey) ?? root) : root;
    const inside = [...paintedSubtree(element)].filter((one) => survey.of(one).rendered);
    const kin = [element, ...lineage(element).filter((one) => fresh.has(one) || above.includes(one)), ...(floating ? inside : [])];
    // Some kits wrap a menu in a dialog.
    const list = trigger?.matches("[aria-haspopup=true], [aria-haspopup=menu], [aria-haspopup=listbox]") && kin.find((one) => one.matches("[role=menu], [role=listbox]"));
    const stated = list || kin.find((one) => one.matches(POPUPS) && !one.matches("[popover]:not([role], dialog)"));
    // A button that comes with the pointer, such as a code block's Copy, is a control and no popup.
    if (floating && !stated && !element.matches("[data-trace-id]") && isOneButton(element, inside)) return [];
    if (!floating && !slid && !stated && isRow(element, survey)) return [];
    const hasSurface = floating && kin.some((one) => paints(survey.of(one).style));
    const { width, height } = survey.of(element).box;
    const rank = 8 * Number(kin.some(({ id }) => controlled.includes(id))) + 4 * Number(Boolean(stated)) + 2 * Number(hasSurface) + Number(slid || element.matches("[data-trace-id]"));
    return { element, slid, floating, inside, kin, role: stated ? roleOf(stated) : "", rank: rank + Math.min(width * height, 1e7) / 2e7 };
  });
  const best = panels.sort((one, other) => other.rank - one.rank)[0];
  if (!best) return null;
  const { element, slid, floating, inside, kin, role } = best;
  const track = slid ? element.parentElement : null;
  const buttons = inside.filter((one) => one.matches("button, [role=button], a[href^='#']") && !one.matches(":disabled") && !pressRefusal(one));
  /** Markup often says so where an icon says nothing. @param {Element} one */
  const dismisses = (one) => one.matches("[command=close], [popovertargetaction=hide]") || one.getAttributeNames().some((key) => /^data-.*(dismiss|close)$/.test(key));
  const closer = buttons.find((one) => CLOSES.test(accessibleName(one))) ?? buttons.find((one) => dismisses(one) && !one.matches("[type=submit]"));
  const covers = [...fresh].filter((one) => fillsViewport(survey.of(one).box));
  const backdrop = covers.find((one) => one === elementAt(innerWidth / 2, innerHeight / 2));
  return {
    ...naming(element),
    floating,
    track: track && naming(track),
    playsAlone: Boolean(track && [...track.children].some((one) => ambient.includes(placeOf(one)))),
    role,
    modal: kin.some((one) => one.matches(":modal, [aria-modal=true]")),
    dims: covers.some((one) => paints(survey.of(one).style)),
    backdrop: backdrop && backdrop !== element ? naming(backdrop) : null,
    initials: squeeze(contentOf(element)).slice(0, 2).toLowerCase(),
    lists: isList(element, inside, survey),
    shape: shapeOf(element, 1),
    tabStops: inside.filter(isTabbable).length,
    closer: closer ? naming(closer) : null,
    address: address(),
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
  listRevealed,
  mark,
  whereabouts,
  markHome: () => ((home = offer()), address()),
  isHome: () => [home === offer(), address()],
  /** @param {Finder} locator @param {number} nth */
  findsAimed: (locator, nth) => search(locator).filter((one) => new Survey().of(one).rendered)[nth] === aiming.element,
  listFresh: () => freshRoots(freshElements(new Survey())).slice(-200).map(placeOf),
};

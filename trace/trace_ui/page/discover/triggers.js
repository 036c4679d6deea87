// For `trace init`: what may open something, and what appeared after it was tried.

import { centreOf, contains, Survey } from "../dom/boxes.js";
import { elementAt, isTabbable } from "../dom/hits.js";
import { byDocumentOrder, elementsOf, selectAll } from "../dom/locate.js";
import { accessibleName, contentOf, roleOf } from "../dom/roles.js";
import { hostOrParent, inAllRoots, lineage, paintedSubtree, squeeze } from "../dom/tree.js";
import { aiming } from "../input/aim.js";
import { Measurer } from "../measure/sample.js";
import { handed, leadsAway } from "./controls.js";
import { classSelectors, CONTROLS, found, naming, selectorFor } from "./naming.js";

const MAX_SURVEYED = 20000;
const MAX_LISTED = 300;
const OPENERS =
  "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], [aria-controls], [popovertarget], [commandfor], summary, [role=tab], " +
  "[data-bs-toggle], [data-toggle], [data-modal-toggle], [data-dropdown-toggle], [data-micromodal-trigger]";
const TIP_OWNERS = "[aria-describedby], [data-tooltip], [data-tip], [data-tippy-content], [data-tooltip-id], [interestfor]";
const SUGGESTERS = "input:is([role=combobox], [aria-autocomplete], [type=search]):read-write";
const POPUPS = "dialog, [popover], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [role=status], [role=alert]";
const CLOSING_WORDS = /^([×✕✖x]|(close|cancel|dismiss|fermer|annuler|schließen|abbrechen|cerrar|cancelar|chiudi|fechar)( \S+)?|not now|no,? thanks|关闭|取消|閉じる)$/i;

/** What was there to see at the last mark. @type {Set<Element>} */
let marked = new Set();

/** @param {import("../dom/boxes.js").Placement} placement */
function isPresent(placement) {
  const { shown, box, opacity } = placement;
  const { width, height } = shown ?? box;
  return !placement.boxless && opacity > 0.01 && width > 2 && height > 2 && (shown !== null || placement.inScrollReach);
}

/** @param {Survey} survey */
function presentElements(survey) {
  const elements = inAllRoots(":not(html, body, head, head *, svg *)");
  // Popups are mostly mounted at the end.
  return elements.slice(-MAX_SURVEYED).filter((element) => isPresent(survey.of(element)));
}

/** Whether a click follows a link, sends a form or changes a setting. @param {Loose} element */
function commits(element) {
  if (lineage(element).some(leadsAway)) return true;
  if (element.matches(OPENERS)) return false;
  const link = element.closest("a[href]");
  if (link && link.protocol !== "javascript:" && !link.getAttribute("href").startsWith("#")) return true;
  return (element.form && /submit|reset|image/.test(element.type)) || element.matches("[role=switch], [role=checkbox], [role=radio], label");
}

function listTriggers() {
  const survey = new Survey();
  const pressable = new Set([...selectAll(`${OPENERS}, button, [role=button], input[type=button], [onclick], a[href^='#']`), ...handed()]);
  /** @param {Element} element */
  const promise = (element) => 2 * Number(element.matches(`${OPENERS}, ${TIP_OWNERS}, ${SUGGESTERS}`)) + Number(element.matches("[data-trace-id]"));
  return [...new Set([...pressable, ...selectAll(`${TIP_OWNERS}, ${SUGGESTERS}, [tabindex="0"], [data-trace-id]:not(:has(*))`)])]
    .filter((element) => isPresent(survey.of(element)) && !element.matches(":disabled, [aria-disabled=true], select, [role=tablist], [role=tabpanel]"))
    .filter((element) => element.matches(SUGGESTERS) || !element.matches(":read-write, input:not([type=button], [role=combobox])"))
    .filter((element) => promise(element) > 0 || !commits(element))
    .sort((one, other) => promise(other) - promise(one) || byDocumentOrder(one, other))
    .slice(0, MAX_LISTED)
    .map((element) => {
      const group = element.closest("[role=tablist]");
      const icons = [...element.querySelectorAll("svg, i, img")].slice(0, 3);
      const clues = [element, ...icons].flatMap((one) => ["id", "class", "title", "name", "data-trace-id", "data-testid", "data-action"].map((key) => one.getAttribute(key) ?? ""));
      return {
        ...naming(element),
        clues: [accessibleName(element).slice(0, 200), ...clues],
        shape: lineage(element).slice(0, 2).map((one) => `${one.localName} ${roleOf(one)} ${classSelectors(one)}`).join(),
        use: element.matches(SUGGESTERS) ? "type" : pressable.has(element) && !commits(element) ? "click" : "hover",
        tabs: element.matches("[role=tab][aria-selected]") ? selectorFor(group ?? hostOrParent(element) ?? element) : null,
        announces: element.matches("[aria-haspopup]:not([aria-haspopup=false])"),
        expanded: element.matches("[aria-expanded=true], [aria-selected=true], details[open] > summary"),
        bootstrap: element.matches(":is([data-bs-toggle], [data-toggle]):is([data-bs-target], [data-target], [href])"),
      };
    });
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
    if (decorates(root) || labels(root) || root === trigger || !hasContent(root) || ambient.includes(selectorFor(root))) return [];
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
  const buttons = inside.filter((one) => one.matches("button, [role=button], a[href^='#']") && !one.matches(":disabled"));
  const closer =
    buttons.find((one) => one.matches("[data-bs-dismiss], [data-dismiss], [command=close], [popovertargetaction=hide]") && one.matches(":not([type=submit], .btn-primary)")) ??
    buttons.find((one) => CLOSING_WORDS.test(accessibleName(one)) && !/account|order|subscription|plan|issue|ticket|booking/i.test(accessibleName(one)));
  return {
    ...naming(element),
    floating,
    role,
    modal: kin.some((one) => one.matches(":modal, [aria-modal=true]")),
    tabStops: inside.filter(isTabbable).length,
    closer: closer ? naming(closer) : null,
    address: location.pathname,
  };
}

/** How the first visible match of a locator looks now, and the trigger. @param {Finder} locator @param {string} triggerName @param {number} nth */
function look(locator, triggerName, nth) {
  const measurer = new Measurer(null);
  const element = found(locator).find((one) => isPresent(measurer.survey.of(one)));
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
  listTriggers,
  findPanel,
  look,
  quietPoint,
  /** @param {Finder} locator @param {number} nth */
  findsAimed: (locator, nth) => found(locator).filter((one) => new Survey().of(one).rendered)[nth] === aiming.element,
  mark: () => ((marked = new Set(presentElements(new Survey()))), location.pathname),
  listFresh: () => freshRoots(freshElements(new Survey())).slice(-200).map(selectorFor),
  /** @param {string} targetName @param {Finder} locator */
  nameTarget: (targetName, locator) => void Object.defineProperty(config.targets, targetName, { value: { frames: [], ...locator }, configurable: true }),
};

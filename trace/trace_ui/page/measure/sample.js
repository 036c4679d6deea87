// Measures the targets in one frame. The fields are those of recording/model.py.

import { clock } from "../clock/clock.js";
import { emit, listen, native } from "../clock/natives.js";
import { centreOf, hundredths, intersect, ownSpace, rounded, Survey, windowBarsPx } from "../dom/boxes.js";
import { controlAround, pageContent } from "../dom/content.js";
import { focusedElement, focusState, isInert, topModal } from "../dom/focus.js";
import { isHovered, isTabbable, reaches } from "../dom/hits.js";
import { elementsOf, labelled, MAX_MATCHES } from "../dom/locate.js";
import { isWrapper, shownPopups } from "../dom/popups.js";
import { contentOf } from "../dom/roles.js";
import { describe, idOf, lineage, paintedSubtree, squeeze, watchRoots } from "../dom/tree.js";
import { glides } from "../motion/scrolling.js";
import { Animated } from "./animated.js";
import { obstacles } from "./obstacles.js";

// Looking for a descendant that takes input gives up after this many, to bound the cost of a frame.
const MAX_DESCENDANTS = 300;
// Where to try the pointer, as fractions of the shown part.
export const PROBES = [[0.5, 0.5], ...[0.1, 0.5, 0.9].flatMap((x) => [0.1, 0.5, 0.9].map((y) => [x, y]))];

let formsSent = 0;
let fragmentVisits = 0;

/** The user's expressions, in the scenario's order. @type {((...helpers: Function[]) => unknown)[]} */
export const expressions = [];

/** @param {Loose} element @param {Locator["state"]} source */
function stateOf(element, source) {
  if (source === "text") return squeeze(contentOf(element));
  if (source === "value") return fieldText(element);
  return element.getAttribute(source?.attribute ?? "data-trace-state");
}

/** @param {Loose} element */
export function fieldText(element) {
  return String(element.value ?? element.textContent ?? "");
}

/** The costlier facts about a visible element. @param {Element} element @param {Box} shown @param {Survey} survey */
function probe(element, shown, survey) {
  let [takesPointer, takesKeys, count] = [false, false, 0];
  for (const inner of paintedSubtree(element)) {
    if ((takesPointer && takesKeys) || ++count > MAX_DESCENDANTS) break;
    const pointer = !takesPointer && getComputedStyle(inner).pointerEvents !== "none";
    const keys = !takesKeys && isTabbable(inner);
    if (!(pointer || keys) || !survey.of(inner).rendered || (inner !== element && inner.closest("[inert]"))) continue;
    takesPointer ||= pointer;
    takesKeys ||= keys;
  }
  if (isReachable(element, survey)) return { takesPointer, takesKeys };
  const { x, y } = centreOf(shown);
  const popup = popupOver(element, survey);
  return { takesPointer, takesKeys, coveredBy: describe(survey.at(x, y) ?? document.documentElement), behind: popup && describe(popup) };
}

/** @param {Element} element One that is shown. @param {Survey} survey */
function isReachable(element, survey) {
  const shown = /** @type {Box} */ (survey.of(element).shown);
  return PROBES.some(([x, y]) => reaches(element, survey.at(shown.x + shown.width * x, shown.y + shown.height * y)));
}

/** The dialogs and menus that the user can see and click in. @param {Survey} survey */
function openPopups(survey) {
  return shownPopups(survey).filter((popup) => isReachable(popup, survey));
}

/** An open dialog or menu that the user is in, and that this element is not. @param {Element} element @param {Survey} survey */
function popupOver(element, survey) {
  const focused = focusedElement();
  const [aroundFocus, aroundElement] = [lineage(focused), lineage(element)];
  // Many dialogs put the focus on a wrapper around their panel.
  /** @param {Element} popup */
  const holdsFocus = (popup) => focused && (aroundFocus.includes(popup) || lineage(popup).includes(focused));
  return openPopups(survey).find((popup) => !aroundElement.includes(popup) && holdsFocus(popup));
}

/** Stands for a text that is only ever compared, and that may be long or hold a secret. @param {string} text */
function digest(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

/** One moment's view of this document, as seen through its iframe element if it has one. */
export class Measurer {
  survey = new Survey();
  animated = new Animated();
  modal = topModal();
  focused = lineage(focusedElement());

  /** @param {Host | null} host */
  constructor(host) {
    this.host = host;
  }

  /** @param {Box} box */
  toPage({ x, y, width, height }) {
    const { x: left = 0, y: top = 0, scale = 1 } = this.host ?? {};
    return { x: left + x * scale, y: top + y * scale, width: width * scale, height: height * scale };
  }

  /** @param {Element} element @param {Partial<Locator>} [locator] */
  match(element, locator = {}) {
    const { host, animated } = this;
    const placement = this.survey.of(element);
    const line = lineage(element);
    const local = placement.shown;
    const shown = local && host ? intersect(this.toPage(local), host.clip) : local;
    const opacity = placement.opacity * (host?.opacity ?? 1);
    const hasFocus = this.focused.includes(element);
    const seen = local && opacity > 0.01;
    const control = locator.probed && !seen ? controlAround(element, this.survey) : null;
    const face = control ?? (locator.probed && seen ? element : null);
    const probed = face && probe(face, /** @type {Box} */ (this.survey.of(face).shown), this.survey);
    const pose = animated.poseBesideLoops(line, this.survey);
    const carried = line.some((above) => glides.has(above)) || (host?.animating ?? false);
    return {
      id: idOf(element),
      rect: rounded(this.toPage(placement.box)),
      rendered: placement.rendered && (host?.rendered ?? true),
      opacity: Math.round(opacity * 1e4) / 1e4,
      shown: shown && rounded(shown),
      inScrollReach: !local && placement.inScrollReach,
      spills: Boolean(locator.probed && !local) && opacity > 0.01 && this.showsChild(element),
      inControl: control !== null,
      state: stateOf(element, locator.state),
      inert: isInert(element, this.modal) || (host?.inert ?? false),
      disabled: element.matches(":disabled, [aria-disabled=true]"),
      expanded: element.ariaExpanded === "true",
      ...(probed && { ...probed, takesKeys: probed.takesKeys || hasFocus }),
      hovered: isHovered(element),
      hasFocus,
      insideFocus: line.indexOf(this.focused[0]) > 0 && isWrapper(this.focused[0], this.survey),
      animating: carried || line.some((above) => animated.finite.has(above)),
      fading: !carried && animated.onlyFades(line),
      looping: pose !== null,
      ownPose: digest(pose ?? ""),
      scrollX: hundredths(placement.container.scrollX + (host?.scrollX ?? 0)),
      scrollY: hundredths(placement.container.scrollY + (host?.scrollY ?? 0)),
    };
  }

  /** @param {Element} element */
  showsChild(element) {
    return this.survey.of(element).rendered && [...element.children].slice(0, MAX_DESCENDANTS).some((child) => this.survey.of(child).shown);
  }

  /** @param {string} targetName */
  matches(targetName) {
    const elements = elementsOf(targetName);
    const declared = Object.hasOwn(config.targets, targetName);
    if (declared && elements.length > MAX_MATCHES) {
      emit({ refusal: `The target "${targetName}" matches ${elements.length} elements, and the limit is ${MAX_MATCHES}. Narrow it.` });
    }
    return elements.slice(0, MAX_MATCHES).map((element) => this.match(element, declared ? config.targets[targetName] : {}));
  }

  /** How an iframe element places its document. @param {Element} iframe @returns {Host} */
  hostFor(iframe) {
    const { opacity, rendered, inert, animating, scrollX, scrollY, shown } = this.match(iframe);
    const style = getComputedStyle(iframe);
    const { scale, box } = ownSpace(iframe);
    const [left, top] = [iframe.clientLeft + parseFloat(style.paddingLeft), iframe.clientTop + parseFloat(style.paddingTop)];
    const { x, y } = this.toPage(box([left, top, left, top]));
    return { x, y, scale: scale * (this.host?.scale ?? 1), clip: shown, opacity, rendered, inert, animating, scrollX, scrollY };
  }
}

/** @param {(...helpers: Function[]) => unknown} expression */
export function evaluateExpression(expression) {
  /** @param {string | Element} subject */
  const visible = (subject) => {
    const survey = new Survey();
    const elements = typeof subject === "string" ? elementsOf(subject) : subject ? [subject] : [];
    return elements.some((element) => survey.of(element).shown && survey.of(element).opacity > 0.01);
  };
  try {
    /** @type {Loose} */
    const value = expression((/** @type {string} */ wanted) => elementsOf(wanted)[0] ?? null, elementsOf, visible);
    return typeof value?.then === "function" ? "it gave a promise, which cannot be judged in a frame" : Boolean(value);
  } catch (error) {
    return String(error);
  }
}

export function sampleTop() {
  const measurer = new Measurer(null);
  const declared = Object.keys(config.targets);
  const names = new Set([...declared, ...labelled().keys()]);
  const inFrame = new Set(declared.filter((targetName) => config.targets[targetName].frames.length));
  const popups = openPopups(measurer.survey);
  return {
    width: innerWidth,
    height: innerHeight,
    barsPx: windowBarsPx(),
    targets: Object.fromEntries([...names].map((targetName) => [targetName, inFrame.has(targetName) ? [] : measurer.matches(targetName)])),
    focus: focusState(measurer.survey),
    page: { route: digest(`${clock.origin} ${location.pathname}${location.hash}`), query: digest(location.search), formsSent },
    fragmentVisits,
    content: pageContent(measurer.survey),
    openPopups: popups.map(idOf),
    obstacles: config.watchesObstacles ? obstacles(measurer.survey, popups.length + measurer.animated.finite.size > 0) : {},
    movingPopups: focusedElement() instanceof HTMLIFrameElement ? null : measurer.animated.movingPopups(measurer.survey),
    values: expressions.map(evaluateExpression),
  };
}

watchRoots((root) => listen(root, "submit", () => formsSent++));
listen(window, "popstate", () => fragmentVisits++);
// Not every engine sends popstate for a link to the fragment that the address has already.
if (native.navigation) {
  listen(native.navigation, "navigate", ({ sourceElement, destination }) => {
    if (sourceElement && destination.sameDocument && destination.url === location.href) fragmentVisits++;
  });
}

// What keeps the user from a page that was usable a moment ago. The fields are those of recording/model.py.

import { listen } from "../clock/natives.js";
import { centreOf, pageScroller, Survey } from "../dom/boxes.js";
import { coversViewport } from "../dom/content.js";
import { focusedElement, isInert, topModal } from "../dom/focus.js";
import { reaches } from "../dom/hits.js";
import { popupsAround } from "../dom/popups.js";
import { describe, inAllRoots, lineage, treeVersion } from "../dom/tree.js";

// These bound the cost of a frame.
const MAX_CONTROLS = 300;
const MAX_TRIED = 24;

const CONTROLS = "a[href], button, input, select, textarea, summary, [role=button], [role=tab], [tabindex='0'], h1";

/** @type {WeakSet<Element>} */
const onceReachable = new WeakSet();
/** What was there to see at the last input on a usable page, as a floating header is. It explains no obstacle. @type {WeakSet<Element>} */
let standing = new WeakSet();
const last = { usable: false, surveyedVersion: -1 };

/** @param {Element} element */
function showsSomething(element) {
  const worded = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return worded || element.matches("img, svg, video, canvas, iframe, input, select, textarea, button, progress") || element.getAnimations().length > 0;
}

/** @param {Survey} survey */
function sights(survey) {
  const painted = inAllRoots(":not(html, body, head, head *, svg *)").filter((one) => one.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
  /** @param {Element} one */
  const isSeen = (one) => (survey.of(one).shown?.width ?? 0) > 2 && survey.of(one).opacity > 0.01;
  return painted.filter((one) => showsSomething(one) && isSeen(one));
}

/** Whether something new floats, or lies on top of what covers the page, as a search box that has grown does. @param {Survey} survey @param {boolean} covered */
function showsPopup(survey, covered) {
  /** @param {Element} one */
  const isOnTop = (one) => {
    const { x, y } = centreOf(/** @type {Box} */ (survey.of(one).shown));
    return (!standing.has(one) || one.matches(":focus:read-write")) && reaches(one, survey.at(x, y));
  };
  return sights(survey).some((one) => popupsAround(one, survey).some((layer) => !standing.has(layer)) || (covered && isOnTop(one)));
}

/** A key can open a menu whose trigger has been scrolled out of sight. @param {Survey} survey */
function focusIsInExpandedPopup(survey) {
  const expanded = inAllRoots("[aria-expanded=true][aria-controls]").flatMap((one) => one.getAttribute("aria-controls")?.split(/\s+/));
  return lineage(focusedElement()).some((one) => one.id && expanded.includes(one.id) && survey.of(one).opacity > 0.01 && popupsAround(one, survey).length > 0);
}

/** Null if nothing is in its way, and undefined if that may be by design. @param {Element} control @param {Survey} survey */
function obstacleTo(control, survey) {
  const { x, y } = centreOf(/** @type {Box} */ (survey.of(control).shown));
  const [, ...above] = lineage(control);
  // A page may switch one control off, or one slide, but not a whole region with no sign of it.
  const region = above.findLast((one) => one.matches("[inert], [aria-hidden=true]") || survey.of(one).style.pointerEvents === "none");
  const hit = survey.at(x, y);
  if (isInert(control, topModal())) return !region || isRegion(region) ? { reason: "inert" } : undefined;
  if (reaches(control, hit)) return region?.ariaHidden === "true" ? (isRegion(region) ? { reason: "aria-hidden" } : undefined) : null;
  if (survey.of(control).style.pointerEvents === "none") return region && isRegion(region) ? { reason: "no-pointer-events" } : undefined;
  if (!hit || !popupsAround(hit, survey).length || above.includes(hit)) return undefined;
  const unseen = survey.of(hit).opacity <= 0.01;
  return unseen || (coversViewport(survey.of(hit).box) && !showsSomething(hit)) ? { reason: "covered", by: describe(hit) } : undefined;
}

/** @param {Element} element */
const isRegion = (element) => element.matches("html, body, body > *, main") || element.querySelector("main") !== null;

/** @param {Survey} survey */
function isScrollLocked(survey) {
  const { documentElement: root, body } = document;
  if (!body || Math.max(pageScroller().scrollHeight, body.scrollHeight) <= innerHeight + 1) return false;
  const [outer, inner] = [survey.of(root).style.overflowY, survey.of(body).style.overflowY];
  return /hidden|clip/.test(outer === "visible" ? inner : outer) || (survey.of(body).position === "fixed" && !/auto|scroll/.test(inner));
}

/** @param {Survey} survey @param {boolean} busy A popup says that it is open, or something is on its way in or out. */
export function obstacles(survey, busy) {
  const scrollLocked = isScrollLocked(survey);
  last.usable = false;
  if (busy) return { scrollLocked, overlaid: true };
  let blocked;
  const shown = inAllRoots(CONTROLS).values().take(MAX_CONTROLS).filter((one) => survey.of(one).shown && survey.of(one).opacity > 0.01 && !one.matches(":disabled"));
  for (const control of shown.take(MAX_TRIED)) {
    const found = obstacleTo(control, survey);
    if (found === null) onceReachable.add(control);
    else if (found && onceReachable.has(control)) blocked ??= { control: describe(control), ...found };
  }
  last.usable = !blocked && !scrollLocked;
  return { scrollLocked, blocked, overlaid: !last.usable && (focusIsInExpandedPopup(survey) || showsPopup(survey, blocked?.reason === "covered")) };
}

export function watchObstacles() {
  listen(window, "pointerdown keydown", () => {
    if (!last.usable || last.surveyedVersion === treeVersion) return;
    last.surveyedVersion = treeVersion;
    const survey = new Survey();
    standing = new WeakSet(sights(survey).flatMap((sight) => [sight, ...popupsAround(sight, survey)]));
  });
}

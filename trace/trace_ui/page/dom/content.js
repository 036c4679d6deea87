// Whether there is anything to see.

import { viewportBox } from "./boxes.js";
import { paintedChildren, paintedParent, paintedSubtree } from "./tree.js";

const SELF_PAINTING = "img, svg, canvas, video, audio, iframe, object, embed, input, button, select, textarea, progress, meter, hr, details";
// A transparent field's control is at most this far above it, and this tall.
const MAX_CONTROL_DEPTH = 3;
const MAX_CONTROL_PX = 120;

/** @typedef {import("./boxes.js").Survey} Survey */

/** What showed last time, which most likely still does. @type {Element | undefined} */
let witness;

/** @param {Box} box */
export function coversViewport({ width, height }) {
  const viewport = viewportBox();
  return width >= viewport.width * 0.9 && height >= viewport.height * 0.9;
}

/** @param {CSSStyleDeclaration} style */
function isDecorated(style) {
  const bordered = style.borderWidth !== "0px" || style.outlineStyle !== "none";
  return bordered || style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backgroundImage !== "none" || style.boxShadow !== "none";
}

/** Whether the element itself puts something on the page. The page's ground colour is nothing. @param {Element} element @param {Survey} survey */
function paints(element, survey) {
  const placement = survey.of(element);
  if (!placement.rendered || placement.opacity <= 0.01) return false;
  const hasText = [...paintedChildren(element)].some((child) => child instanceof Text && child.data.trim());
  const isGround = element === document.body || element === document.documentElement || coversViewport(placement.box);
  /** @param {string} pseudo */
  const generates = (pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return !/^(none|normal)$/.test(style.content) && (!/^" *"$/.test(style.content) || isDecorated(style));
  };
  const { box, shown } = placement;
  const inSight = shown ? Math.min(box.width, box.height) > 1 : placement.inScrollReach;
  // What is in a box without size overflows it, but a text for screen readers is clipped or off screen.
  const showsContent = inSight || !(box.width && box.height);
  if (showsContent && (hasText || placement.style.backgroundImage.includes("url(") || generates("::before") || generates("::after"))) return true;
  return inSight && (element.matches(SELF_PAINTING) || (!isGround && isDecorated(placement.style)));
}

/** @param {Survey} survey */
export function pageContent(survey) {
  const root = document.documentElement;
  if (!witness?.isConnected || !paints(witness, survey)) witness = root ? paintedSubtree(root).find((one) => paints(one, survey)) : undefined;
  if (witness) return "some";
  return document.scripts.length && !document.querySelector("script[src], body :not(script)") ? "script-only" : "none";
}

/** What the user sees in place of a transparent field, such as a styled select or checkbox. @param {Element} element @param {Survey} survey */
export function controlAround(element, survey) {
  if (!element.matches("input, select, textarea") || !survey.of(element).rendered) return null;
  /** @param {Element} control */
  const shows = (control) => survey.of(control).shown && paintedSubtree(control).some((one) => paints(one, survey));
  let above = paintedParent(element);
  for (let depth = 0; above && above !== document.body && depth < MAX_CONTROL_DEPTH; depth++, above = paintedParent(above)) {
    if (survey.of(above).box.height > MAX_CONTROL_PX) break;
    if (shows(above)) return above;
  }
  return null;
}

// What is painted in the viewport, element by element, so that the diff can name what changed.

import { rounded, Survey } from "../dom/boxes.js";
import { elementsOf, labelled } from "../dom/locate.js";
import { describe, idOf, paintedChildren, squeeze } from "../dom/tree.js";

const MAX_LAYOUT_ELEMENTS = 1500;
const MAX_LAYOUT_VISITS = 6000;
const TEXT_STYLES = ["color", "font-family", "font-size", "font-style", "font-weight", "letter-spacing", "text-decoration-line"];
/** Listed only where they differ from these. */
const BOX_STYLES = {
  "background-color": "rgba(0, 0, 0, 0)",
  "border-top-width": "0px",
  "border-top-left-radius": "0px",
  "box-shadow": "none",
  "outline-style": "none",
  filter: "none",
  opacity: "1",
};

/** @param {Loose} element */
function ownText(element) {
  if (element.matches("input, textarea")) return element.type === "password" ? "" : element.value;
  return squeeze([...paintedChildren(element)].map((child) => (child instanceof Text ? child.data : "")).join(" "));
}

/** @param {CSSStyleDeclaration} computed @param {boolean} hasText */
function styleFacts(computed, hasText) {
  const keys = Object.entries(BOX_STYLES).flatMap(([key, plain]) => (computed.getPropertyValue(key) === plain ? [] : [key]));
  if (keys.includes("border-top-width")) keys.push("border-top-color");
  return Object.fromEntries([...keys, ...(hasText ? TEXT_STYLES : [])].map((key) => [key, computed.getPropertyValue(key)]));
}

export function listLayout() {
  const survey = new Survey();
  const names = new Set([...Object.keys(config.targets), ...labelled().keys()]);
  const named = Map.groupBy(
    [...names].flatMap((targetName) => elementsOf(targetName).map((element) => ({ element, targetName }))),
    ({ element }) => element,
  );
  /** @type {object[]} */
  const layout = [];
  let visits = 0;
  /** @param {Element} element @param {string} path @param {number | null} parent */
  const visit = (element, path, parent) => {
    if (layout.length >= MAX_LAYOUT_ELEMENTS || ++visits > MAX_LAYOUT_VISITS) return;
    const placement = survey.of(element);
    if (placement.style.display === "none" || placement.opacity <= 0.01) return;
    const targets = named.get(element)?.map(({ targetName }) => targetName) ?? [];
    if (targets.some((targetName) => config.masked.includes(targetName))) return;
    if (placement.shown) {
      const text = ownText(element);
      const [id, label, rect] = [idOf(element), describe(element), rounded(placement.box)];
      layout.push({ id, parent, label, path, rect, targets, text, style: styleFacts(placement.style, text !== "") });
      parent = id;
    }
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const child of paintedChildren(element)) {
      if (!(child instanceof Element)) continue;
      const count = (counts.get(child.localName) ?? 0) + 1;
      counts.set(child.localName, count);
      visit(child, `${path}>${child.localName}${count > 1 ? `:${count}` : ""}`, parent);
    }
  };
  if (document.body) visit(document.body, "body", null);
  return layout;
}

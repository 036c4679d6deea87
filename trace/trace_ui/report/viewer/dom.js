// Every node is built here, from text nodes and attributes, so that no text is ever parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}

/** Spells out control characters and the marks that reorder text. @param {string} text */
function printable(text) {
  return text.replace(
    /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** @param {string} title @param {string} name @param {(Child | Child[])[]} children */
export function card(title, name, ...children) {
  return el("section", { class: `card ${name}`, "aria-label": title }, el("h2", {}, title), ...children);
}

/**
 * A row of radio buttons.
 * @template {string} Value
 * @param {string} label
 * @param {[Value, string][]} options
 * @param {(value: Value) => void} pick
 */
export function choice(label, options, pick) {
  const element = el("div", { class: "choice", role: "radiogroup", "aria-label": label });
  const inputs = options.map(([value, words]) => {
    const input = el("input", { type: "radio", name: label, value });
    input.addEventListener("change", () => pick(value));
    element.append(el("label", {}, input, el("span", {}, words)));
    return input;
  });
  /** @param {Value | undefined} value */
  const show = (value) => inputs.forEach((input) => (input.checked = input.value === value));
  return { element, show };
}

/** @param {string} words @param {string} title @param {(on: boolean) => void} flip */
export function toggle(words, title, flip) {
  const input = el("input", { type: "checkbox" });
  input.addEventListener("change", () => flip(input.checked));
  return { element: el("label", { class: "toggle", title }, input, words), input };
}

/** @param {Attributes} attributes @param {Child} content @param {() => void} press */
export function button(attributes, content, press) {
  const element = el("button", { type: "button", ...attributes }, content);
  element.addEventListener("click", press);
  return element;
}

/** @param {string} path Drawn on a 16 by 16 grid. */
export function icon(path) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: path }));
}

/** @param {HTMLCanvasElement} canvas */
export function pen(canvas) {
  // Drawing on the processor keeps pixels exact, and a tall slit scan clear of the graphics card's size limit.
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
}

/**
 * Calls back as the pointer is pressed and dragged.
 * @param {HTMLElement} element
 * @param {(at: PointerEvent) => void} move
 */
export function onDrag(element, move) {
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    move(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(event);
  });
}

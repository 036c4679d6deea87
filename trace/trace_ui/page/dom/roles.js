// An element's role and accessible name, as Playwright's getByRole reads them. Unlike there, an element keeps both
// while it or an ancestor is hidden, so that a check can follow it. dom-accessibility-api is not used: it reads
// `labels` for every button, does not look into shadow roots, and differs from Playwright on ordinary fields.

import { hostOrParent, inAllRoots, lineage, paintedChildren, squeeze, untilMutation } from "./tree.js";

/** @param {string} words */
const setOf = (words) => new Set(words.split(" "));

const TAGS_NAMED_AS_ROLES = "article blockquote button caption code dialog figure main mark math meter option search strong table time";
const OUTSIDE_SECTIONS = ":not(:is(:is(article, aside, main, nav, section):not([role]), [role=article], [role=complementary], [role=main], [role=navigation], [role=region]) *)";
const NAMED = ":is([aria-label], [aria-labelledby])";
const FOCUSABLE_OR_DESCRIBED =
  ":is(a[href], button, details, input, select, textarea, [tabindex]):not(:disabled), [aria-label], [aria-labelledby], " +
  "[aria-describedby], [aria-controls], [aria-current], [aria-live], [aria-owns], [aria-busy], [aria-hidden]";

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button", file: "button", image: "button", reset: "button", submit: "button", checkbox: "checkbox", radio: "radio",
  hidden: "", number: "spinbutton", range: "slider", search: "searchbox",
};

/**
 * By tag, the role of an element that states none: one role, or those that it may have and how to choose.
 * @type {Record<string, string | [string, (element: Loose) => string | false]>}
 */
const TAG_ROLES = {
  ...Object.fromEntries(TAGS_NAMED_AS_ROLES.split(" ").map((tag) => [tag, tag])),
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
  aside: "complementary", datalist: "listbox", dd: "definition", del: "deletion", details: "group", dfn: "term", dt: "term",
  em: "emphasis", fieldset: "group", hr: "separator", html: "document", ins: "insertion", li: "listitem", menu: "list",
  nav: "navigation", ol: "list", optgroup: "group", output: "status", p: "paragraph", progress: "progressbar", sub: "subscript",
  sup: "superscript", svg: "img", tbody: "rowgroup", textarea: "textbox", tfoot: "rowgroup", thead: "rowgroup", tr: "row", ul: "list",
  a: roleIf("[href]", "link"),
  area: roleIf("[href]", "link"),
  footer: roleIf(OUTSIDE_SECTIONS, "contentinfo"),
  form: roleIf(NAMED, "form"),
  header: roleIf(OUTSIDE_SECTIONS, "banner"),
  section: roleIf(NAMED, "region"),
  img: ["img", (image) => (image.matches(`[alt=""]:not(${FOCUSABLE_OR_DESCRIBED})`) && !image.title ? "presentation" : "img")],
  input: [
    `combobox textbox ${Object.values(INPUT_ROLES).join(" ")}`,
    ({ type, list }) => (list && /^(email|search|tel|text|url)$/.test(type) ? "combobox" : (INPUT_ROLES[type] ?? "textbox")),
  ],
  select: ["listbox combobox", ({ multiple, size }) => (multiple || size > 1 ? "listbox" : "combobox")],
  td: ["gridcell cell", (cell) => (/grid$/.test(statedRole(cell.closest("table"))) ? "gridcell" : "cell")],
  th: ["rowheader columnheader", headerRole],
};

/** @param {string} selector @param {string} role @returns {[string, (element: Element) => string | false]} */
function roleIf(selector, role) {
  return [role, (element) => element.matches(selector) && role];
}

const NAMED_BY_CONTENT = setOf(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem",
);
/** These have no name from their content, but pass it on to the name of what they are in. */
const PROSE = setOf(
  "caption code contentinfo definition deletion emphasis insertion list listitem mark none paragraph presentation region rowgroup " +
    "strong subscript superscript table term time",
);
const RANGES = setOf("meter progressbar scrollbar slider spinbutton");
const ROLES = new Set([
  ...NAMED_BY_CONTENT, ...PROSE, ...RANGES,
  ...setOf(
    "alert alertdialog application article banner blockquote combobox complementary dialog directory document feed figure form generic " +
      "grid group img listbox log main marquee math menu menubar navigation note radiogroup search searchbox separator status " +
      "tablist tabpanel textbox timer toolbar tree treegrid",
  ),
]);

/** @param {Loose} cell */
function headerRole(cell) {
  if (cell.scope) return cell.scope.startsWith("row") ? "rowheader" : "columnheader";
  const beside = [cell.previousElementSibling, cell.nextElementSibling].filter(Boolean);
  if (!beside.length && cell.closest("table")?.rows.length === 1) return "";
  return beside.some((one) => one.localName === "td" && (one.children.length || one.textContent.trim())) ? "rowheader" : "columnheader";
}

/** @param {Element | null} element */
function statedRole(element) {
  return element?.getAttribute("role")?.toLowerCase().split(/\s+/).find((role) => ROLES.has(role)) ?? "";
}

/** @param {string} role */
const isNone = (role) => role === "none" || role === "presentation";

/** @param {Element} element @returns {string} Empty if it has none. */
export function roleOf(element) {
  const stated = statedRole(element);
  if (stated && !(isNone(stated) && element.matches(FOCUSABLE_OR_DESCRIBED))) return stated;
  // The parts of a list or table that is only there for layout are no more than that.
  for (let part = element; /^(li|d[dt]|t[dhr]|tbody|thead|tfoot)$/.test(part.localName) && part.parentElement; ) {
    part = part.parentElement;
    if (isNone(statedRole(part)) && part.matches(`:is(ul, ol, dl, table, tbody, thead, tfoot, tr):not(${FOCUSABLE_OR_DESCRIBED})`)) return statedRole(part);
  }
  const implied = Object.hasOwn(TAG_ROLES, element.localName) && TAG_ROLES[element.localName];
  return (typeof implied === "object" ? implied[1](element) : implied) || "";
}

/** @type {() => Map<string, Element[]>} */
const knownByRole = untilMutation(() => new Map());

/** @param {string} role @returns {readonly Element[]} */
export function withRole(role) {
  // A role from outside ARIA itself, such as doc-toc, is only ever stated.
  if (!ROLES.has(role)) return inAllRoots("[role]").filter((one) => one.getAttribute("role").split(/\s+/).includes(role));
  let found = knownByRole().get(role);
  if (!found) {
    const tags = Object.keys(TAG_ROLES).filter((tag) => isNone(role) || (typeof TAG_ROLES[tag] === "string" ? TAG_ROLES[tag] : TAG_ROLES[tag][0]).split(" ").includes(role));
    knownByRole().set(role, (found = inAllRoots(["[role]", ...tags].join()).filter((one) => roleOf(one) === role)));
  }
  return found;
}

/** The text that a reader sees. @param {Node} node @returns {string} */
export function contentOf(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches("script, style, template, noscript")) return "";
  return [...paintedChildren(node)]
    .map((child) => {
      if (!(child instanceof Element)) return contentOf(child);
      const { display } = getComputedStyle(child);
      if (display === "none") return "";
      return (display.startsWith("inline") || display === "contents") && child.localName !== "br" ? contentOf(child) : ` ${contentOf(child)} `;
    })
    .join("");
}

/** Without the characters that take no room. @param {string | null | undefined} text */
export function tidy(text) {
  return squeeze(text?.replace(/[\u200b\u00ad]/g, ""));
}

// A control's own `labels` searches the whole document each time.
const labelsByControl = untilMutation(() => Map.groupBy(inAllRoots("label"), (label) => label.control));

/** @param {Element} element @returns {Element[]} */
export function labelsOf(element) {
  return labelsByControl().get(element) ?? [];
}

/** @param {Loose} element @param {string} attribute @returns {Element[]} */
function referredTo(element, attribute) {
  return element.getAttribute(attribute)?.split(/\s+/).flatMap((/** @type {string} */ id) => element.getRootNode().getElementById?.(id) ?? []) ?? [];
}

/** @param {Element} element @returns {readonly Element[]} */
export function labelledBy(element) {
  return element.ariaLabelledByElements ?? referredTo(element, "aria-labelledby");
}

/**
 * @typedef {object} Walk One reading of a name.
 * @property {Element} owner Whose name it is.
 * @property {Set<Element>} seen
 * @property {string} [wanted] Set if the only question is whether the name is this one.
 * @property {boolean} [inLabel] Inside something that labels the owner, where all text counts.
 * @property {boolean} [inReference] Inside something that aria-labelledby led to, which is not followed twice.
 * @property {boolean} [inHidden] Inside a label that is hidden, where hidden text counts too.
 */

/** Whether it is hidden by itself, and not only along with its parent. @param {Element} element */
function hidesItself(element) {
  if (element.ariaHidden === "true" || element.matches("script, style, template, noscript")) return true;
  const { display, visibility } = getComputedStyle(element);
  if (display === "none" || visibility === "visible") return display === "none";
  const parent = hostOrParent(element);
  // With `transition: all` it takes on its parent's visibility a little later.
  const lags = () => element.getAnimations().some((one) => one instanceof CSSTransition && one.transitionProperty === "visibility");
  return Boolean(parent && getComputedStyle(parent).visibility === "visible" && !lags());
}

/** @param {readonly Element[]} labels @param {Walk} walk */
function labelText(labels, walk) {
  if (!labels.length) return "";
  const aroundOwner = lineage(walk.owner);
  /** @param {Element} label */
  const isHidden = (label) => lineage(label).some((above) => !aroundOwner.includes(above) && hidesItself(above));
  return labels.map((label) => nameIn(label, { ...walk, inLabel: true, inHidden: isHidden(label) })).join(" ");
}

/** What a field adds to a name that it stands in. @param {Loose} field @param {string} role @param {Walk} walk @returns {string | undefined} */
function embeddedValue(field, role, walk) {
  if (role === "textbox" || role === "searchbox") return field.matches("input, textarea") ? field.value : field.textContent;
  if (RANGES.has(role)) return field.ariaValueText ?? field.ariaValueNow ?? field.getAttribute("value") ?? "";
  if (role === "menu") return "";
  if (role !== "combobox" && role !== "listbox") return undefined;
  const chosen = field.selectedOptions ?? [field, ...referredTo(field, "aria-owns")].flatMap((one) => [...one.querySelectorAll("[role=option][aria-selected=true]")]);
  return [...chosen].map((option) => nameIn(option, walk)).join(" ") || (field.localName === "input" ? field.value : "");
}

/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: "legend", figure: "figcaption", table: "caption" };
/** @type {Record<string, string>} */
const BUTTON_WORDS = { submit: "Submit", image: "Submit", reset: "Reset", file: "Choose File" };

/** The name that HTML or SVG gives it. @param {Loose} element @param {Walk} walk @returns {string | null | undefined} Nothing, if its content decides. */
function nativeName(element, walk) {
  const { localName: tag, type, title } = element;
  if (tag === "input" && /^(button|submit|reset)$/.test(type)) return element.value.trim() || BUTTON_WORDS[type] || title;
  if (labelsOf(element).length) return labelText(labelsOf(element), walk);
  if (tag === "input" && type === "file") return BUTTON_WORDS.file;
  if (tag === "img" || tag === "area" || (tag === "input" && type === "image")) return element.alt.trim() || title || BUTTON_WORDS[type] || "";
  if (tag === "input" || tag === "textarea") return title || element.placeholder;
  if (tag === "option" || tag === "optgroup") return element.getAttribute("label") || null;
  const captionTag = element instanceof SVGElement ? "title" : Object.hasOwn(CAPTIONS, tag) && CAPTIONS[tag];
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  return caption ? labelText([caption], walk) : null;
}

/** The text of ::before or ::after, or the alternative that follows its slash. @param {Element} element @param {string} pseudo */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  // Some engines leave attr() in the computed value.
  const content = style.content.replace(/"(?:\\.|[^"\\])*"|attr\(([\w-]+)\)/g, (whole, attribute) =>
    attribute ? `"${(element.getAttribute(attribute) ?? "").replace(/["\\]/g, "\\$&")}"` : whole,
  );
  const strings = content.match(/(?:^|\/ )((?:"(?:\\.|[^"\\])*" ?)+)$/)?.[1];
  if (!strings || style.display === "none" || (style.visibility === "hidden" && getComputedStyle(element).visibility !== "hidden")) return "";
  const text = strings.replace(/"((?:\\.|[^"\\])*)" ?/g, "$1").replace(/\\(?:[\da-f]+ ?|(.))/g, (_, plain) => plain ?? " ");
  return style.display === "inline" ? text : ` ${text} `;
}

/** @param {Element} element @param {Walk} walk */
function nameFromContent(element, walk) {
  let text = "";
  for (const child of [...paintedChildren(element), ...referredTo(element, "aria-owns")]) {
    if (child instanceof Text) text += child.data;
    if (child instanceof Element) {
      const part = walk.inHidden || !hidesItself(child) ? nameIn(child, walk) : "";
      text += getComputedStyle(child).display === "inline" && child.localName !== "br" ? part : ` ${part} `;
    }
    // Styles are the costly part, and most elements of a role are told from the wanted one by their first words.
    if (walk.wanted?.includes(tidy(text)) === false) return text;
  }
  return generatedText(element, "::before") + text + generatedText(element, "::after");
}

/** @param {Element} element @param {Walk} walk @returns {string} */
function nameIn(element, walk) {
  if (walk.seen.has(element)) return "";
  const referred = walk.inReference ? "" : labelText(labelledBy(element), { ...walk, inReference: true });
  if (referred.trim()) return referred;
  walk.seen.add(element);
  const [role, isOwner] = [roleOf(element), element === walk.owner];
  const given = (isOwner ? null : embeddedValue(element, role, walk)) ?? (element.ariaLabel?.trim() || (isNone(role) ? null : nativeName(element, walk)));
  if (typeof given === "string") return given;
  // What has no role, such as a summary or a div with a click handler, is known to a user by its text too.
  const text = !role || walk.inLabel || NAMED_BY_CONTENT.has(role) || (!isOwner && PROSE.has(role)) ? nameFromContent(element, walk) : "";
  return (isOwner ? text.trim() : text) || (isNone(role) ? "" : (element.getAttribute("title") ?? ""));
}

/** @param {Element} element */
export function accessibleName(element) {
  return tidy(nameIn(element, { owner: element, seen: new Set() }));
}

/** Quicker than comparing the whole name. @param {Element} element @param {string} wanted Tidied. */
export function isNamed(element, wanted) {
  return tidy(nameIn(element, { owner: element, seen: new Set(), wanted })) === wanted;
}

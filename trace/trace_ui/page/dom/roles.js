// An element's role and accessible name.

import { paintedChildren, squeeze } from "./tree.js";

const TEXT_FIELDS = "input:is(:not([type]), [type=text], [type=email], [type=tel], [type=url], [type=password])";

/** The elements that have a role without stating it. @type {Record<string, string>} */
export const IMPLIED_ROLES = {
  article: "article",
  banner: "header:not(:is(article, aside, main, nav, section) *)",
  button: "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])",
  cell: "td",
  checkbox: "input[type=checkbox]",
  columnheader: "th:not([scope=row])",
  combobox: "select:not([multiple], [size]), input[list]",
  complementary: "aside",
  contentinfo: "footer:not(:is(article, aside, main, nav, section) *)",
  dialog: "dialog",
  figure: "figure",
  form: "form",
  group: "fieldset, details, optgroup",
  heading: "h1, h2, h3, h4, h5, h6",
  img: 'img:not([alt=""])',
  link: "a[href], area[href]",
  list: "ul, ol, menu",
  listbox: "select:is([multiple], [size]), datalist",
  listitem: "li",
  main: "main",
  meter: "meter",
  navigation: "nav",
  option: "option",
  paragraph: "p",
  progressbar: "progress",
  radio: "input[type=radio]",
  region: "section:is([aria-label], [aria-labelledby])",
  row: "tr",
  rowheader: "th[scope=row]",
  search: "search",
  searchbox: "input[type=search]:not([list])",
  separator: "hr",
  slider: "input[type=range]",
  spinbutton: "input[type=number]",
  status: "output",
  table: "table",
  textbox: `textarea, ${TEXT_FIELDS}:not([list])`,
};

/** The text that an element gives to a name, or that a reader sees. @param {Node} node @param {boolean} spoken @returns {string} */
export function contentOf(node, spoken) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches("script, style, template, noscript")) return "";
  return [...paintedChildren(node)]
    .map((child) => {
      if (!(child instanceof Element)) return contentOf(child, spoken);
      const { display } = getComputedStyle(child);
      if (display === "none" || (spoken && child.matches("[aria-hidden=true]"))) return "";
      const text = (spoken && (child.getAttribute("aria-label") ?? child.getAttribute("alt"))) || contentOf(child, spoken);
      return (display.startsWith("inline") || display === "contents") && child.localName !== "br" ? text : ` ${text} `;
    })
    .join("");
}

/** @param {Loose} element */
export function accessibleName(element) {
  /** @param {Iterable<Element | null>} parts */
  const joined = (parts) => [...parts].map((part) => (part ? (part.getAttribute("aria-label") ?? contentOf(part, true)) : "")).join(" ");
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const sources = [
    () => joined(ids.map((/** @type {string} */ id) => element.getRootNode().getElementById(id))),
    () => element.getAttribute("aria-label"),
    () => joined(element.labels ?? element.querySelectorAll(":scope > :is(legend, caption, figcaption)")),
    () => element.getAttribute("alt"),
    () => (element.matches("input:is([type=button], [type=submit], [type=reset])") ? element.value : ""),
    () => (element.matches("textarea, select") ? "" : contentOf(element, true)),
    () => element.getAttribute("title"),
    () => element.getAttribute("placeholder"),
  ];
  for (const source of sources) {
    const found = squeeze(source());
    if (found) return found;
  }
  return "";
}

/** @param {Element} element */
export function roleOf(element) {
  return element.getAttribute("role")?.split(" ")[0] || Object.keys(IMPLIED_ROLES).find((role) => element.matches(IMPLIED_ROLES[role])) || "";
}

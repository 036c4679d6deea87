// Finds the elements that a target names.

const MAX_MATCHES = 1000;

const TEXT_FIELDS = "input:is(:not([type]), [type=text], [type=email], [type=tel], [type=url], [type=password])";

/** The elements that have a role without stating it. @type {Record<string, string>} */
const IMPLIED_ROLES = {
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
function contentOf(node, spoken) {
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
function accessibleName(element) {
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

/**
 * Split a selector list at its top level, so that a space or `>` can be followed across a shadow boundary.
 * @param {string} selector
 * @returns {string[][]} For each selector of the list, its compounds with " " or ">" between them.
 */
function splitSelector(selector) {
  const chains = [[""]];
  let depth = 0;
  for (const [token] of selector.trim().matchAll(/\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|\s*[,>+~]\s*|\s+|./gis)) {
    const chain = chains[chains.length - 1];
    const mark = token.trim();
    if (mark === "(" || mark === "[") depth++;
    if (mark === ")" || mark === "]") depth--;
    if (!depth && mark === ",") chains.push([""]);
    else if (!depth && (mark === "" || mark === ">")) chain.push(mark || " ", "");
    else chain[chain.length - 1] += token;
  }
  return chains;
}

/** Whether the element's ancestors fit the chain before index `last`. @param {Element} element @param {string[]} chain @param {number} last @returns {boolean} */
function ancestorsFit(element, chain, last) {
  if (last === 0) return true;
  for (let above = hostOrParent(element); above; above = hostOrParent(above)) {
    if (above.matches(chain[last - 2]) && ancestorsFit(above, chain, last - 2)) return true;
    if (chain[last - 1] === ">") break;
  }
  return false;
}

/** In document order, with a shadow root's content right after its host. @param {Element} one @param {Element} other */
function byDocumentOrder(one, other) {
  /** @param {Element} element @returns {Element[]} */
  const hosts = (element) => {
    const root = element.getRootNode();
    return root instanceof ShadowRoot ? [...hosts(root.host), element] : [element];
  };
  const [left, right] = [hosts(one), hosts(other)];
  const fork = left.findIndex((element, index) => element !== right[index]);
  if (fork < 0 || fork >= right.length) return left.length - right.length;
  return left[fork].compareDocumentPosition(right[fork]) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

/** @param {string} selector @returns {Element[]} */
function selectAll(selector) {
  const found = inAllRoots(selector);
  if (allRoots().length === 1) return found;
  for (const chain of splitSelector(selector).filter(({ length }) => length > 1)) {
    const last = chain.length - 1;
    found.push(...inAllRoots(chain[last]).filter((element) => ancestorsFit(element, chain, last)));
  }
  return [...new Set(found)].sort(byDocumentOrder);
}

/** @param {string} attribute @param {string} value */
function withAttribute(attribute, value) {
  return `[${attribute}="${CSS.escape(value)}"]`;
}

/** @param {Locator} locator @returns {Element[]} */
function search({ css, role, name: wanted, text, testId }) {
  if (css !== undefined) return selectAll(css);
  if (testId !== undefined) return selectAll(withAttribute("data-testid", testId));
  if (role !== undefined) {
    const implied = Object.hasOwn(IMPLIED_ROLES, role) ? `, :is(${IMPLIED_ROLES[role]}):not([role])` : "";
    const found = selectAll(withAttribute("role~", role) + implied);
    return wanted === undefined ? found : found.filter((element) => accessibleName(element) === squeeze(wanted));
  }
  const whole = squeeze(text);
  /** @param {Loose} element */
  const reads = (element) =>
    squeeze(element.matches("input:is([type=button], [type=submit])") ? element.value : element.textContent) === whole;
  return selectAll(":not(html, head, head *, script, style)").filter((element) => reads(element) && ![...element.children].some(reads));
}

/** @type {Map<Locator, () => Element[]>} */
const searches = new Map();

/** @param {Locator} locator */
function locate(locator) {
  // A pseudo-class such as :popover-open changes without a mutation.
  if (locator.css?.includes(":")) return search(locator);
  const cached = searches.get(locator) ?? untilMutation(() => search(locator));
  searches.set(locator, cached);
  return cached();
}

/** The elements that carry a data-trace-id, by its value. */
const labelled = untilMutation(() =>
  Map.groupBy(selectAll("[data-trace-id]"), (element) => element.getAttribute("data-trace-id") ?? ""),
);

/** @param {string} targetName */
function elementsOf(targetName) {
  return Object.hasOwn(config.targets, targetName) ? locate(config.targets[targetName]) : (labelled().get(targetName) ?? []);
}

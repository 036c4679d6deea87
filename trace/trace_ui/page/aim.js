// Where input should go, and whether it arrived.

const TAP_CLICK_MS = 500;
const CONTROLS =
  "a[href], button, input, select, textarea, summary, [tabindex], [contenteditable], [onclick], [aria-haspopup], " +
  "[role=button], [role=tab], [role=option], [role=switch], [role=checkbox], [role=radio], [role^=menuitem], [data-trace-id], " +
  "[role=link], [role=combobox], [role=slider], [role=treeitem], [draggable=true], label, h1";
// Looking for controls that only their cursor gives away stops after this many elements.
const MAX_CURSOR_CHECKS = 3000;
// Generated ids, such as React's ":r1:", depend on what was mounted before.
const GENERATED_ID = /[:«_]r|\d/i;
const PICKERS = "select, input:is([type=color], [type^=date], [type=month], [type=week], [type=time])";
const SHIELDED_EVENTS = "pointerdown pointerup mousedown mouseup click dblclick touchstart touchend keydown keyup beforeinput";

const aiming = {
  /** @type {Element | null} */
  element: null,
  /** How the last press went. @type {{landed: boolean, on: string, disabled: boolean} | null} */
  press: null,
  /** @type {Event | null} */
  dragStart: null,
  /** @type {Event[]} */
  touches: [],
};

/** The box to aim at: for text that wraps, its first line, since the middle of all lines may be none of them. @param {Placement} placement */
function aimBox(placement) {
  const lines = placement.style.display === "inline" ? [...placement.element.getClientRects()] : [];
  return lines.find(({ width, height }) => width && height) ?? placement.box;
}

/** @param {Box} box */
function centreOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/** @param {Box | null} box @param {Position} point */
function contains(box, { x, y }) {
  return box !== null && x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

/** @param {Element} element */
function revealCentre(element) {
  const placement = new Survey().of(element);
  if (contains(placement.shown, centreOf(aimBox(placement)))) return;
  // A user can't scroll what hides its overflow, such as a section that is still opening.
  const fixed = lineage(element).slice(1).filter((above) => {
    const { overflowX, overflowY } = getComputedStyle(above);
    return above !== pageScroller() && overflowX === "hidden" && overflowY === "hidden";
  });
  const before = fixed.map(positionOf);
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  fixed.forEach((above, index) => jumpTo(above, before[index]));
}

/**
 * Choose the nth rendered match and scroll it into view.
 * @param {string} targetName @param {number} nth @param {Host | null} host
 * @param {Position | null} [at] The place to aim at, from the match's top left corner, if it is not the centre.
 * @returns The point to aim at, which is null if no part of it shows, or null if there is no such match.
 */
function aim(targetName, nth, host, at) {
  const survey = new Survey();
  const element = elementsOf(targetName).filter((one) => survey.of(one).rendered)[nth];
  Object.assign(aiming, { element: element ?? null, press: null, dragStart: null, touches: [] });
  if (!element) return null;
  if (at) return aimAtPlace(element, at, host);
  revealCentre(element);
  const measurer = new Measurer(host);
  const whole = measurer.toPage(aimBox(measurer.survey.of(element)));
  const { id, shown } = measurer.match(element);
  const part = intersect(whole, shown);
  return { id, point: part && centreOf(contains(part, centreOf(whole)) ? whole : part) };
}

/** The place may lie outside the element's box, as a native dialog's backdrop does. @param {Element} element @param {Position} at @param {Host | null} host */
function aimAtPlace(element, at, host) {
  const reachablePlace = () => {
    const { box, shown } = new Survey().of(element);
    const place = { x: box.x + at.x, y: box.y + at.y, width: 0, height: 0 };
    return contains(contains(box, place) ? shown : viewportBox(), place) ? place : null;
  };
  if (!reachablePlace()) revealCentre(element);
  const place = reachablePlace();
  return { id: idOf(element), point: place && centreOf(new Measurer(host).toPage(place)) };
}

/**
 * Whether the pointer reached the chosen element.
 * @param {string} targetName @param {Position} point In this document. @param {boolean} pressed
 */
function landing(targetName, { x, y }, pressed) {
  if (pressed && aiming.press) return aiming.press;
  // A press that this document never heard landed on something that covers its iframe.
  if (!isTop && !isHovered(document.documentElement)) return { landed: false, on: "something over its iframe", disabled: false };
  const hit = elementAt(x, y) ?? document.documentElement;
  // The page may answer the move by replacing the element.
  const candidates = aiming.element?.isConnected ? [aiming.element] : elementsOf(targetName);
  return { landed: candidates.some((one) => isHovered(one) || reaches(one, hit)), on: describe(hit), disabled: false };
}

/** @param {PointerEvent} event */
function notePress(event) {
  const { element } = aiming;
  if (!element?.isConnected || !event.isTrusted || aiming.press) return;
  const hit = elementAt(event.clientX, event.clientY) ?? document.documentElement;
  const landed = reaches(element, hit) || (event.pointerType === "mouse" && isHovered(element));
  const disabled = lineage(hit).some((above) => above.matches(":disabled:not(fieldset), [aria-disabled=true]"));
  aiming.press = { landed, on: describe(hit), disabled };
}

/** Focus the chosen element, or the field in it. @param {boolean} toType */
function focusAimed(toType) {
  /** @type {Loose} */
  const element = aiming.element;
  const focused = () => lineage(focusedElement()).includes(element.control ?? element);
  if (toType ? !focused() : focusedElement() !== element) {
    element.focus({ preventScroll: true });
    /** @type {Loose} */
    const inner = focused() ? null : [...paintedSubtree(element)].find((one) => (toType ? one.matches(":read-write") : isTabbable(one)));
    inner?.focus({ preventScroll: true });
    // focus() leaves the caret before the existing text, where no user would start typing.
    if (toType && focused()) getSelection()?.modify("move", "forward", "documentboundary");
  }
  return { landed: focused(), on: describe(focusedElement() ?? document.body), disabled: element.matches(":disabled") };
}

/** The text of the field that has the focus. */
function focusedField() {
  /** @type {Loose} */
  const element = focusedElement();
  if (!element || !document.hasFocus() || !element.matches(":read-write")) return null;
  return { text: fieldText(element), secret: element.type === "password" };
}

/** The browser makes the click of a tap after it has answered the touch. */
async function tapDone() {
  const deadline = native.now() + TAP_CLICK_MS;
  const over = () => aiming.touches.some(({ type, defaultPrevented }) => type === "click" || defaultPrevented);
  while (aiming.press && !aiming.press.disabled && !over() && native.now() < deadline) await realDelay(1);
}

/** Where a wheel scrolls the page and not something in it, if the page scrolls at all. @param {Position | null} pointer */
function wheelPoint(pointer) {
  const points = PROBES.map(([x, y]) => ({ x: x * innerWidth, y: y * innerHeight }));
  if (pointer) points.unshift(pointer);
  /** @param {Element} element */
  const overflows = (element) => element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  /** @param {Element} element */
  const captures = (element) =>
    element.localName === "iframe" ||
    (element !== document.body && element !== document.documentElement && overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflow));
  const wanted = !overflows(pageScroller());
  return points.find(({ x, y }) => lineage(elementAt(x, y)).some(captures) === wanted) ?? points[0];
}

/** A selector that finds this element, preferring what survives a restyle. @param {Element} element @returns {string} */
function selectorFor(element) {
  for (const attribute of ["data-trace-id", "data-testid", "id", "name", "aria-label"]) {
    const value = element.getAttribute(attribute);
    if (!value || (attribute === "id" && GENERATED_ID.test(value))) continue;
    if (inAllRoots(withAttribute(attribute, value)).length === 1) return withAttribute(attribute, value);
  }
  const parent = hostOrParent(element);
  if (!parent || element === document.body) return element.localName;
  const siblings = [...(element.parentNode?.children ?? [])].filter(({ localName }) => localName === element.localName);
  return `${selectorFor(parent)} > ${CSS.escape(element.localName)}:nth-of-type(${siblings.indexOf(element) + 1})`;
}

/** The outermost elements that show a hand, such as a div with a click listener. */
const handed = untilMutation(() => {
  /** @param {Element | null} element */
  const hasHand = (element) => element !== null && getComputedStyle(element).cursor === "pointer";
  const elements = inAllRoots(":not(html, head, head *, svg *)").slice(0, MAX_CURSOR_CHECKS);
  return elements.filter((element) => hasHand(element) && !hasHand(hostOrParent(element)));
});

/** Whether a click on this element leads to another origin or window, a download or a file chooser. @param {Loose} element */
function leadsAway(element) {
  if ((element.control ?? element).matches?.("input[type=file]")) return true;
  if (!element.matches("a[href]") || element.protocol === "javascript:") return false;
  return element.origin !== location.origin || element.hasAttribute("download") || element.target === "_blank";
}

/** What a user could act on now: each control or target whose centre the pointer reaches. */
function listControls() {
  const survey = new Survey();
  const declared = Object.keys(config.targets).filter((targetName) => !config.targets[targetName].frames.length);
  const named = [...new Set([...declared, ...labelled().keys()])].map((targetName) => ({
    targetName,
    elements: elementsOf(targetName).filter((element) => survey.of(element).rendered),
  }));
  /** @type {Map<string, Map<string, Element[]>>} */
  const byRole = new Map();
  /** @param {string} role */
  const namesOfRole = (role) => {
    const known = byRole.get(role) ?? Map.groupBy(search({ role, frames: [], probed: false }), accessibleName);
    byRole.set(role, known);
    return known;
  };
  const candidates = new Set([...named.flatMap(({ elements }) => elements), ...selectAll(CONTROLS), ...handed()]);
  return [...candidates].flatMap((/** @type {Loose} */ element) => {
    const placement = survey.of(element);
    const { x, y } = centreOf(aimBox(placement));
    if (!contains(placement.shown, { x, y }) || placement.opacity <= 0.01 || element.matches(":disabled")) return [];
    const hit = elementAt(x, y);
    if (!reaches(element, hit)) return [];
    const line = lineage(hit);
    /** @param {Element[]} among */
    const namesOf = (among) => named.filter(({ elements }) => elements.some((one) => among.includes(one)));
    const role = element.getAttribute("role") ?? Object.keys(IMPLIED_ROLES).find((one) => element.matches(IMPLIED_ROLES[one])) ?? null;
    const words = accessibleName(element).slice(0, 200);
    const targets = namesOf([element]).map(({ targetName, elements }) => [targetName, elements.indexOf(element)]);
    const selector = targets.length ? "" : selectorFor(element);
    // A path does not say which side of a shadow boundary it means.
    const alike = selector && allRoots().length > 1 ? selectAll(selector).filter((one) => survey.of(one).rendered) : [element];
    if (!alike.includes(element)) return [];
    return {
      targets,
      within: namesOf([...line, element]).map(({ targetName }) => targetName),
      selector,
      nth: alike.indexOf(element),
      role,
      name: words,
      // A number is likely to be a count or a date.
      byName: selector.includes(":nth-of-type") && /^[a-z]+$/.test(role ?? "") && /^\D{1,60}$/.test(words) && namesOfRole(role ?? "").get(words)?.length === 1,
      rect: rounded(placement.box),
      editable: element.matches(":read-write"),
      leaves: line.some(leadsAway),
      picker: line.some((above) => above.matches(PICKERS)),
      shielded: isShielded([...line, element]),
    };
  });
}

/** Let input aim at a locator by this name. It is not enumerable, so no frame samples it. @param {string} targetName @param {Partial<Locator>} locator */
function nameControl(targetName, locator) {
  if (!Object.hasOwn(config.targets, targetName)) Object.defineProperty(config.targets, targetName, { value: { ...locator, frames: [] } });
}

/** The targets that no input may reach. @type {string[]} */
let shieldedNames = [];

/** @param {unknown[]} path */
function isShielded(path) {
  return shieldedNames.some((targetName) => elementsOf(targetName).some((element) => path.includes(element)));
}

/** @param {Loose} event */
function stopIfShielded(event) {
  // These keys only take the user away from it.
  if (["Tab", "Shift", "Escape"].includes(event.key) || !isShielded(event.composedPath())) return;
  // The release of a key that moved the focus there.
  if (event.type === "keyup" && event.key !== " ") return;
  event.preventDefault();
  event.stopImmediatePropagation();
  emit({ shielded: true });
}

/** @param {string[]} targetNames */
function shield(targetNames) {
  shieldedNames = targetNames;
}

Object.assign(commands, { nameControl, shield });

function watchInput() {
  // Before any listener of the page's.
  for (const type of config.shields ? SHIELDED_EVENTS.split(" ") : []) {
    native.addListener.call(window, type, stopIfShielded, { capture: true, passive: false });
  }
  listen(window, "pointerdown", notePress);
  listen(window, "dragstart", (event) => (aiming.dragStart = event));
  listen(window, "touchstart touchend click", (event) => event.isTrusted && aiming.touches.push(event));
}

// For `trace record`: tells the driver what a person does. explore/transcript.py turns that into actions.

import { emit, isTop, listen, native, scope, wrapAfter } from "../clock/natives.js";
import { aimBox, centreOf, contains, pageScroller, positionOf, Survey } from "../dom/boxes.js";
import { focusedElement } from "../dom/focus.js";
import { elementAt } from "../dom/hits.js";
import { allRoots, idOf, inAllRoots, lineage, treeVersion } from "../dom/tree.js";
import { fieldText } from "../measure/sample.js";
import { naming, placeOf } from "./naming.js";
import { offersHand, PICKERS, PRESSABLE } from "./pressable.js";
import { watchHistory } from "./watch_history.js";

const WATCH_EVERY_MS = 100;
// What appears later than this after the pointer's last move was not caused by it.
const HOVER_REACTION_MS = 1500;
// In anything larger, it may matter where a click lands.
const SMALL_AREA_PX = 10000;
const SECRET_FIELDS =
  "input:is([type=password], [autocomplete$=-password], [autocomplete=one-time-code], [autocomplete$=cc-number], " +
  "[autocomplete$=cc-csc], [name*=passw i], [id*=passw i]):not([type=checkbox])";
const DROP_DOWN = "select:not([multiple], [size])";
const PICKED = `${DROP_DOWN}, input:is(${PICKERS})`;
const BUTTONS = ["left", "middle", "right"];
const SILENT_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/;

/** A "show password" button makes a plain field of one. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
const person = {
  /** @type {{hit: Element, ms: number, x: number, y: number, told: boolean} | null} */
  over: null,
  /** The last move. */
  pointer: { x: 0, y: 0, ms: 0 },
  /** The last input that was not a move. */
  inputMs: 0,
  /** Whether something that a hover brought up may still be showing. */
  hovering: false,
  keyTyped: false,
  /** Of the keys in a select or a date field, only the value and where the focus went are recorded. */
  tabbedInPicker: false,
  /** What was showing at the last press, and what that was on. @type {{showing: Set<Element>, hit: Element} | null} */
  press: null,
  /** What the last input took by its scroll bar, and how far that has scrolled. @type {{scroller: Element, at: Position} | null} */
  bar: null,
  /** @type {Set<Element>} */
  showing: new Set(),
};

/** The same in every document. @param {Event} event */
const timeOf = (event) => performance.timeOrigin + event.timeStamp;

/** @param {string} kind @param {number} ms @param {object} [details] */
function tell(kind, ms, details = {}) {
  emit({ kind, ms, ...details });
}

/** The selectors of the iframes around this document, or null if one of them is of another origin. @returns {string[] | null} */
function framePath() {
  if (isTop) return [];
  return window.frameElement && scope.parent.__trace.handle("framePathTo", [window.frameElement]);
}

/** @param {Element} element */
function subject(element) {
  return { target: { ...naming(element), id: `${performance.timeOrigin} ${idOf(element)}`, frames: framePath() } };
}

/** What a person would say that they pointed at, with the place if its centre would not do. @param {Element} hit @param {Position} point */
function pointedAt(hit, { x, y }) {
  const line = lineage(hit);
  const control = line.find((one) => one.matches(PRESSABLE)) ?? (getComputedStyle(hit).cursor === "pointer" ? line.find(offersHand) : undefined);
  const element = control ?? line.slice(0, 4).find((one) => one.matches("[data-trace-id], [data-testid]")) ?? line.find((one) => !one.matches("svg *")) ?? hit;
  const box = element.getBoundingClientRect();
  const centre = centreOf(aimBox(new Survey().of(element)));
  const under = lineage(elementAt(centre.x, centre.y));
  // A container's own listener may care what was hit, as one that closes a dialog on a click beside it does.
  const plain = control?.matches(":not(div, dialog), [role]:not([role=dialog])")
    ? under.find((one) => one === control || one.matches(PRESSABLE)) === control
    : under[0] === hit && box.width * box.height < SMALL_AREA_PX;
  const central = plain && contains(box, { x, y }) && !element.matches("canvas, svg, video, input[type=range], [role=slider], html, body");
  return { ...subject(element), at: { x: Math.round(x - box.x), y: Math.round(y - box.y) }, central, onButton: Boolean(control?.matches(":not(:read-write)")) };
}

/** @param {Loose} event */
function hitOf(event) {
  return elementAt(event.clientX, event.clientY) ?? document.documentElement;
}

/** @param {Element} element */
function isSecret(element) {
  const masked = /** @type {Loose} */ (getComputedStyle(element)).webkitTextSecurity !== "none";
  if (masked || element.matches(SECRET_FIELDS)) secretFields.add(element);
  return secretFields.has(element);
}

/** @returns {Element | null} */
function typingField() {
  const element = focusedElement();
  return element?.matches(":read-write:not([type^=date], [type=time], [type=month], [type=week])") ? element : null;
}

/** @param {Event} event @param {string} text */
function tellText(event, text, kind = "text") {
  const field = typingField();
  if (field && text && !isSecret(field)) tell(kind, timeOf(event), { ...subject(field), text });
}

/** @param {KeyboardEvent} event */
function noteKey(event) {
  if (SILENT_KEYS.test(event.key) || event.isComposing) return;
  /** @type {Loose} */
  const focused = focusedElement();
  person.tabbedInPicker = event.key === "Tab" && Boolean(focused?.matches(PICKED));
  if (focused?.matches(PICKED) && !(event.key === "Enter" && focused.matches(":read-write"))) return;
  const field = typingField();
  // AltGr and macOS's Option key type characters.
  const altTypes = event.getModifierState("AltGraph") || (/Mac/.test(navigator.platform) && field !== null);
  const held = { Control: event.ctrlKey && !event.getModifierState("AltGraph"), Alt: event.altKey && !altTypes, Meta: event.metaKey };
  const printing = [...event.key].length === 1 && !Object.values(held).includes(true);
  person.keyTyped = printing;
  if (field && isSecret(field) && !/^(Enter|Tab|Escape)$/.test(event.key)) return;
  if (field && printing) return tellText(event, event.key);
  // The text itself is recorded, since a replay has nothing on its clipboard.
  if (field && (held.Control || held.Meta) && event.key.toLowerCase() === "v") return;
  const modifiers = Object.entries({ ...held, Shift: event.shiftKey && !printing }).flatMap(([key, down]) => (down ? key : []));
  tell("key", timeOf(event), { text: [...modifiers, event.key === " " ? "Space" : event.key].join("+") });
}

/** Text that came with no key of its own. @param {InputEvent} event */
function noteInsertion(event) {
  if (event.inputType === "insertReplacementText" || (event.inputType === "insertText" && !person.keyTyped)) tellText(event, event.data ?? event.dataTransfer?.getData("text/plain") ?? "");
  person.keyTyped = false;
}

/** @param {Loose} event */
function noteInput(event) {
  const [field] = event.composedPath();
  if (field.type === "file") return tell("upload", timeOf(event), { ...(field.isConnected && subject(field)), files: [...field.files].map(({ name }) => name) });
  /** @type {Loose} */
  const element = focusedElement();
  if (element?.matches(":read-write") && isSecret(element)) tell("secret", timeOf(event), { ...subject(element), text: fieldText(element) });
  else if (element?.matches(DROP_DOWN)) tell("select", timeOf(event), { ...subject(element), text: chosenIn(element) });
  else if (element?.matches(PICKED)) tell("fill", timeOf(event), { ...subject(element), text: element.value });
}

/** Its label, unless that would find another option. @param {HTMLSelectElement} select */
function chosenIn({ options, selectedOptions: [chosen] }) {
  return [...options].find(({ label, value }) => [label, value].includes(chosen.label)) === chosen ? chosen.label : chosen.value;
}

/** @param {Event} event */
function noteFocus(event) {
  const element = focusedElement();
  if (person.tabbedInPicker && element) tell("focus", timeOf(event), subject(element));
  person.tabbedInPicker = false;
}

/** What scrolls by the bar at this point, if there is one. @param {Element} hit @param {Position} point */
function scrollerByBar(hit, { x, y }) {
  const page = pageScroller();
  if (hit.matches("html, body")) return x >= page.clientWidth || y >= page.clientHeight ? page : null;
  const box = hit.getBoundingClientRect();
  const inside = { x: box.x + hit.clientLeft, y: box.y + hit.clientTop, width: hit.clientWidth, height: hit.clientHeight };
  return scrolls(hit) && contains(box, { x, y }) && !contains(inside, { x, y }) ? hit : null;
}

/** Work on a scroll bar is recorded as the scrolling that came of it. @param {Event} event */
function noteBarScroll(event) {
  if (!person.bar) return;
  const { scroller, at } = person.bar;
  const now = (person.bar.at = positionOf(scroller));
  const aimed = scroller !== pageScroller() ? subject(scroller) : isTop ? {} : subject(document.body);
  if (now.x !== at.x || now.y !== at.y) tell("wheel", timeOf(event), { ...aimed, dx: now.x - at.x, dy: now.y - at.y });
}

/** @param {Element} element */
function scrolls(element) {
  return (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth) && /auto|scroll/.test(getComputedStyle(element).overflow);
}

/** @param {PointerEvent} event */
function notePointerDown(event) {
  watchHover();
  const [hit, { x, y }, button] = [hitOf(event), event, BUTTONS[event.button]];
  Object.assign(person, { press: { hit, showing: person.showing }, tabbedInPicker: false });
  const scroller = scrollerByBar(hit, event);
  if (scroller) {
    person.bar = { scroller, at: positionOf(scroller) };
    return listen(scroller === pageScroller() ? document : scroller, "scroll", noteBarScroll);
  }
  // The browser's own list or picker takes the clicks that follow, so only the value is recorded.
  if (!button || lineage(hit).some((one) => one.matches(PICKED))) return;
  const modifiers = ["Alt", "Control", "Meta", "Shift"].filter((key) => event.getModifierState(key));
  tell("down", timeOf(event), { ...pointedAt(hit, event), x, y, button, modifiers, touch: event.pointerType === "touch" });
  // The browser's own menu may take the release.
  if (button === "right") tell("up", timeOf(event), { x, y });
}

/** What came with the drag, such as a placeholder, may not be there to aim at. @param {DragEvent} event */
function noteDrop(event) {
  const [hit, { x, y }, { press }] = [hitOf(event), event, person];
  const lasting = press?.showing.has(hit) && !hit.matches("html, body") && !lineage(press.hit).includes(hit) && !lineage(hit).includes(press.hit);
  const centre = centreOf(aimBox(new Survey().of(hit)));
  tell("up", timeOf(event), { x, y, ...(lasting && { ...subject(hit), dx: x - centre.x, dy: y - centre.y }) });
}

/** Whether the page did something about it. @param {MouseEvent} event */
function noteDoubleClick(event) {
  const before = (allRoots(), treeVersion);
  native.setTimeout(() => tell("dblclick", timeOf(event), { answered: (allRoots(), treeVersion) !== before }));
}

/** @param {WheelEvent} event */
function noteWheel(event) {
  if (event.ctrlKey) return;
  const box = lineage(hitOf(event)).find((one) => !one.matches("html, body") && (scrolls(one) || one.matches("canvas, svg[width]")));
  const [dx, dy] = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
  tell("wheel", timeOf(event), { ...(box || !isTop ? subject(box ?? document.body) : {}), dx, dy });
}

/** A move of the pointer matters if something comes or goes after it, with no other input between. */
function watchHover() {
  const { over, pointer, showing, inputMs } = person;
  const now = new Set(inAllRoots(":not(head *, svg *)").filter((one) => one.checkVisibility({ opacityProperty: true, visibilityProperty: true })));
  person.showing = now;
  if (!over || over.ms <= inputMs || performance.timeOrigin + native.now() - pointer.ms > HOVER_REACTION_MS) return;
  if (!over.told && showing.size && over.hit.isConnected && !over.hit.matches("html, body") && [...now].some((one) => !showing.has(one))) {
    over.told = person.hovering = true;
    tell("hover", over.ms, pointedAt(over.hit, over));
  } else if (person.hovering && !over.told && isTop && [...showing].some((one) => !now.has(one))) {
    person.hovering = false;
    tell("leave", over.ms, { x: pointer.x, y: pointer.y });
  }
}

/** @param {PointerEvent} event */
function noteMove(event) {
  const { x, y } = event;
  if (x === person.pointer.x && y === person.pointer.y) return;
  person.pointer = { x, y, ms: timeOf(event) };
  const hit = hitOf(event);
  if (hit === person.over?.hit || event.buttons) return;
  person.over = { hit, x, y, ms: timeOf(event), told: false };
  native.requestFrame(watchHover);
}

/** @param {string} types @param {(event: Loose) => void} listener @param {boolean} [isInput] */
function hear(types, listener, isInput = true) {
  listen(window, types, (event) => {
    if (!event.isTrusted) return;
    for (const field of inAllRoots("input[type=password]")) secretFields.add(field);
    listener(event);
    if (isInput) person.inputMs = timeOf(event);
  });
}

/** @param {Element} iframe */
export function framePathTo(iframe) {
  return framePath()?.concat(placeOf(iframe)) ?? null;
}

export function watchPerson() {
  hear("pointermove", noteMove, false);
  hear("pointerdown keydown wheel", () => (person.bar = null), false);
  hear("pointerdown", notePointerDown);
  hear("pointerup dragend", (event) => tell("up", timeOf(event), { x: event.x, y: event.y }));
  hear("touchend", (event) => tell("up", timeOf(event), { x: event.changedTouches[0].clientX, y: event.changedTouches[0].clientY }));
  hear("drop", noteDrop);
  hear("paste", (event) => tellText(event, event.clipboardData.getData("text/plain"), "paste"));
  hear("focusin", noteFocus, false);
  // A file input that a script opens need not be in the document.
  /** @param {unknown} _ @param {Element} input */
  const follow = (_, input) => (input.isConnected ? undefined : listen(input, "input", noteInput));
  wrapAfter(HTMLElement.prototype, "click", follow);
  wrapAfter(HTMLInputElement.prototype, "showPicker", follow);
  if (isTop) watchHistory();
  hear("dblclick", noteDoubleClick);
  hear("wheel", noteWheel);
  hear("keydown", noteKey);
  hear("beforeinput", noteInsertion);
  hear("input", noteInput);
  // The browser does not mark this one as trusted.
  listen(window, "compositionend", (event) => tellText(event, event.data));
  if (isTop && !window.opener) listen(window, "resize", (event) => event.isTrusted && tell("resize", timeOf(event), { x: innerWidth, y: innerHeight }));
  scope.setInterval(watchHover, WATCH_EVERY_MS);
}

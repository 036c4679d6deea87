// HTML drag and drop. Firefox begins the session, and leaves the rest to a system that is not there without a screen.

const { DRAGDROP_ACTION_NONE } = Ci.nsIDragService;
/** The element that the drag is over, and what it would do with a drop. */
let over = null;
let effect = "none";

export const dragSessionOf = (window) => window.windowUtils.dragSession;

/** Through iframes and shadow roots, with the point in the element's own viewport. */
function elementAt(window, [x, y]) {
  let element = window.document.elementFromPoint(x, y);
  for (let inner; (inner = element?.openOrClosedShadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  const inside = element?.contentWindow;
  return inside ? elementAt(inside, [x + window.mozInnerScreenX - inside.mozInnerScreenX, y + window.mozInnerScreenY - inside.mozInnerScreenY]) : element;
}

function defaultEffect({ effectAllowed }) {
  return ["move", "copy", "link"].find((one) => /all|uninitialized/.test(effectAllowed) || effectAllowed.toLowerCase().includes(one)) ?? "none";
}

/** What a drop would do, by the page's answer to this event. */
function dispatch(top, type, target, { point, modifiers }, relatedTarget = null) {
  const [view, session] = [target.ownerDocument.defaultView, dragSessionOf(top)];
  if (!view || !session) return "none";
  const [screenX, screenY] = [point[0] + top.mozInnerScreenX, point[1] + top.mozInnerScreenY];
  const dataTransfer = session.dataTransfer.mozCloneForEvent(type);
  dataTransfer.dropEffect = type === "drop" ? effect : defaultEffect(dataTransfer);
  const event = new view.DragEvent(type, {
    ...{ bubbles: true, composed: true, cancelable: type !== "drag" && type !== "dragleave", view, dataTransfer, relatedTarget },
    ...{ screenX, screenY, clientX: screenX - view.mozInnerScreenX, clientY: screenY - view.mozInnerScreenY },
    ...Object.fromEntries(modifiers.map((name) => [`${name === "Control" ? "ctrl" : name.toLowerCase()}Key`, true])),
  });
  view.windowUtils.dispatchDOMEventViaPresShellForTesting(target, event);
  return event.defaultPrevented || target.matches(":read-write") ? dataTransfer.dropEffect : "none";
}

/** Carry the drag with this move or release of the mouse. */
export function carry(window, mouse) {
  const session = dragSessionOf(window);
  if (mouse.kind === "up") {
    if (over) dispatch(window, effect === "none" ? "dragleave" : "drop", over, mouse);
    session.dataTransfer.dropEffect = effect;
    session.dragAction = Ci.nsIDragService[`DRAGDROP_ACTION_${effect.toUpperCase()}`] ?? DRAGDROP_ACTION_NONE;
    session.setDragEndPointForTests(...[mouse.point[0] + window.mozInnerScreenX, mouse.point[1] + window.mozInnerScreenY].map((px) => px * window.devicePixelRatio));
    session.endDragSession(true, 0);
    [over, effect] = [null, "none"];
    return;
  }
  const source = session.sourceNode;
  if (source) dispatch(window, "drag", source.matches ? source : source.parentElement, mouse);
  const [left, target] = [over, elementAt(window, mouse.point)];
  over = target;
  if (target && target !== left) dispatch(window, "dragenter", target, mouse, left);
  if (left && target !== left) dispatch(window, "dragleave", left, mouse, target);
  effect = target ? dispatch(window, "dragover", target, mouse) : "none";
}

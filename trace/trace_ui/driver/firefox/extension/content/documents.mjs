// Documents: getting scripts into them first, calling them, and running their frames.
// BiDi can't freeze a timeline, or let a preload script ask for the time before the page runs.

import { addDebuggerToGlobal } from "resource://gre/modules/jsdebugger.sys.mjs";
import { missingFrom, observe } from "../xpcom.mjs";
import { askBirth, begin, currentReplay, end, isOurs, realms, tell } from "./link.mjs";
import { whenLoaded } from "./loading.mjs";

const NO_SCROLL_BARS = "data:text/css,*{scrollbar-width:none!important}";

// See driver/protocol.py.
const PRELUDE = `{
  const [ask, { parse }, Timeline, timelines] = [__traceBirth, JSON, DocumentTimeline, new WeakMap()];
  __traceBirth = () => parse(ask() ?? "null");
  globalThis.__traceTimeline = () => timelines.get(document) ?? timelines.set(document, new Timeline()).get(document);
}`;

addDebuggerToGlobal(globalThis);
// It runs scripts whatever the page's security policy. No document is a debuggee, so none is slowed.
const runner = new Debugger();

export const realmOf = (window) => String(window.windowGlobalChild.innerWindowId);

/** What the source gives, as the page's own value. */
export function run({ global }, source) {
  const completion = global.executeInGlobal(source, { url: "trace", hideFromDebugger: true });
  const plain = (value) => (Object(value) === value ? value.unsafeDereference() : value);
  if (completion && "throw" in completion) throw plain(completion.throw);
  return plain(completion?.return);
}

/** The first call also stops the timeline, and the frames that Firefox would run by itself. */
function runFrame({ window }) {
  window.windowUtils.advanceTimeAndRefresh(0);
}

/** What Firefox does not let Trace control, or can't do without a screen. */
function nameEscapes({ type, originalTarget: element }) {
  const image = element.localName === "img" && element.currentSrc.startsWith("blob:") && element.getRequest(Ci.nsIImageLoadingContent.CURRENT_REQUEST)?.image;
  if (type !== "load") tell("unheld", { source: "WebGL, which this Firefox has no graphics driver for" });
  else if (image?.animated) tell("unheld", { source: "an animated image in a blob" });
}

function adopt(window) {
  const context = window.browsingContext;
  if (!isOurs(context.originAttributes)) return;
  const [id, replay] = [realmOf(window), currentReplay()];
  const realm = { window, frame: context.id, global: runner.makeGlobalObjectReference(window) };
  for (const [other, { frame }] of realms) if (frame === context.id) end(other);
  begin(id, realm, { window: context.browserId, top: !context.parent });
  const missing = missingFrom({ "advanceTimeAndRefresh sendWheelEvent": window.windowUtils, synthesizeMouseEvent: window });
  if (missing.length) return tell("unfit", { missing });
  if (!context.parent && replay.frozen) runFrame(realm);
  if (!replay.scrollBars) window.windowUtils.loadSheetUsingURIString(NO_SCROLL_BARS, Ci.nsIDOMWindowUtils.AGENT_SHEET);
  if (!replay.scripts.length) return;
  for (const type of ["load", "webglcontextcreationerror"]) window.document.addEventListener(type, nameEscapes, { capture: true, mozSystemGroup: true });
  Cu.exportFunction((text) => tell("emitted", { realm: id, text }), window, { defineAs: "__traceEmit" });
  Cu.exportFunction(() => askBirth("document"), window, { defineAs: "__traceBirth" });
  run(realm, PRELUDE);
  for (const source of replay.scripts) {
    try {
      run(realm, source);
    } catch (error) {
      tell("thrown", { key: id, text: String(error) });
    }
  }
}

observe("content-document-global-created", adopt);
// A new window's first page takes over the realm of its blank document, but has frames of its own.
observe("document-element-inserted", ({ defaultView: window }) => {
  if (window && window === window.top && realms.has(realmOf(window)) && currentReplay().frozen) runFrame({ window });
});
observe("inner-window-destroyed", (id) => end(String(id.QueryInterface(Ci.nsISupportsPRUint64).data)));

export const documentCommands = {
  async evaluate(realm, { expression }) {
    const loading = whenLoaded(realm.window);
    if (loading) await loading;
    try {
      const value = await Cu.unwaiveXrays(run(realm, expression));
      return typeof value === "string" ? { value } : {};
    } catch (error) {
      return { thrown: String(error) };
    }
  },

  inside(realm, { expression }) {
    const window = Cu.unwaiveXrays(run(realm, expression))?.contentWindow;
    return window ? { realm: realmOf(window) } : {};
  },

  runFrame(realm) {
    runFrame(realm);
    const documents = realm.window.browsingContext?.getAllBrowsingContextsInSubtree().map(({ window }) => window?.document);
    return { inViewTransition: Boolean(documents?.some((one) => one?.activeViewTransition)) };
  },
};

// The page's windows, each a tab that is shown at the corner of the one real window and is never switched to.
// BiDi's setViewport waits for frames, which a frozen page does not run. Its screenshot shows no view transition, and
// takes several times as long. Its navigation events come after the answers to calls that began later.

import { NavigableManager } from "chrome://remote/content/shared/NavigableManager.sys.mjs";
import { implementing } from "../xpcom.mjs";
import { tell } from "./link.mjs";
import { onEnd, replay } from "./replay.mjs";

const { STATE_START, STATE_STOP, STATE_IS_DOCUMENT, STATE_IS_WINDOW, LOCATION_CHANGE_SAME_DOCUMENT, LOCATION_CHANGE_ERROR_PAGE } =
  Ci.nsIWebProgressListener;
const PNG_OPTIONS = "-moz-parse-options:transparency=none;png-zlib-level=1;png-filter=sub";
const PAGES_ONLY = `
  #navigator-toolbox, #statuspanel, #sidebar-main, .notificationbox-stack { display: none !important }
  [trace-window], [trace-window] browser {
    position: fixed !important; inset: 0 auto auto 0 !important; width: var(--width) !important; height: var(--height) !important;
    visibility: visible !important; -moz-subtree-hidden-only-visually: 0 !important; border-radius: 0 !important; clip-path: none !important;
  }
  [trace-window] browser { background: Canvas !important; color-scheme: light }`;

let chrome;
/** By `browserId`. Firefox keeps a progress listener only weakly, so it is kept here. */
const windows = new Map();

const browserOf = (id) => windows.get(id).browser;

function followNavigations(id) {
  const place = ({ browsingContext }) => ({ window: id, frame: browsingContext.parent ? browsingContext.id : 0 });
  return implementing(["nsIWebProgressListener", "nsISupportsWeakReference"], {
    onStateChange(progress, request, flags, status) {
      if (!progress?.browsingContext) return;
      const url = request instanceof Ci.nsIChannel ? request.originalURI?.specIgnoringRef : "";
      if (flags & STATE_START && flags & STATE_IS_DOCUMENT) tell("navigationBegan", { ...place(progress), url });
      if (flags & STATE_STOP && flags & STATE_IS_WINDOW) {
        tell("navigationStopped", { ...place(progress), url, error: status ? ChromeUtils.getXPCOMErrorName(status) : null });
      }
    },
    onLocationChange(progress, _request, uri, flags) {
      if (!progress?.browsingContext) return;
      const [within, failed] = [LOCATION_CHANGE_SAME_DOCUMENT, LOCATION_CHANGE_ERROR_PAGE].map((flag) => Boolean(flags & flag));
      tell("navigated", { ...place(progress), url: uri.spec, within, failed });
    },
  });
}

const panelOf = (browser) => chrome.gBrowser.getPanel(browser);

function resize(browser, width, height) {
  for (const [name, px] of Object.entries({ width, height })) panelOf(browser).style.setProperty(`--${name}`, `${px}px`);
  chrome.resizeTo(width, height);
  browser.browsingContext.setScreenAreaOverride(width, height);
  browser.getBoundingClientRect();
}

function adopt({ target: tab }) {
  if (!replay.id || tab.userContextId !== replay.id) return;
  const browser = tab.linkedBrowser;
  const [context, id] = [browser.browsingContext, browser.browserId];
  tell("windowOpened", { window: id, context: NavigableManager.getIdForBrowser(browser) });
  panelOf(browser).toggleAttribute("trace-window", true);
  resize(browser, replay.width, replay.height);
  context.prefersColorSchemeOverride = replay.colorScheme;
  // The one way to keep a tab visible to its page while another is selected.
  chrome.gBrowser.activateBrowserForPrintPreview(browser);
  const listener = followNavigations(id);
  context.webProgress.addProgressListener(listener, Ci.nsIWebProgress.NOTIFY_STATE_ALL | Ci.nsIWebProgress.NOTIFY_LOCATION);
  browser.addEventListener("oop-browser-crashed", () => windows.has(id) && tell("crashed", {}));
  tab.addEventListener("TabClose", () => forget(id));
  windows.set(id, { browser, listener });
  browser.focus();
}

function forget(id) {
  chrome.gBrowser._printPreviewBrowsers.delete(windows.get(id)?.browser);
  if (!windows.delete(id)) return;
  [...windows.values()].at(-1)?.browser.focus();
  tell("windowClosed", { window: id });
}

export function adoptChromeWindow(window) {
  chrome = window;
  chrome.windowUtils.loadSheetUsingURIString(`data:text/css,${encodeURIComponent(PAGES_ONLY)}`, Ci.nsIDOMWindowUtils.USER_SHEET);
  chrome.gBrowser.tabContainer.addEventListener("TabOpen", adopt);
  chrome.focus();
  onEnd.push(() => {
    for (const { browser } of windows.values()) chrome.gBrowser.removeTab(chrome.gBrowser.getTabForBrowser(browser), { skipPermitUnload: true, skipSessionStore: true });
  });
}

export const windowCommands = {
  focus: ({ window }) => browserOf(window).focus(),

  resize({ window, width, height }) {
    Object.assign(replay, { width, height });
    resize(browserOf(window), width, height);
  },

  /** Only the compositor draws a view transition. Its pixels vary by a shade with what it drew before, so it draws nothing else. */
  async picture({ window, composited }) {
    const browser = browserOf(window);
    const [{ width, height }, scale] = [browser.getBoundingClientRect(), chrome.devicePixelRatio];
    const canvas = chrome.document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
    Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
    const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
    if (composited) {
      for (const { browser: one } of windows.values()) panelOf(one).style.zIndex = one === browser ? 2000 : 1000;
      pen.scale(scale, scale);
      pen.drawWindow(chrome, 0, 0, width, height, "white", pen.DRAWWINDOW_DRAW_VIEW | pen.DRAWWINDOW_DRAW_CARET | pen.DRAWWINDOW_USE_WIDGET_LAYERS);
    } else {
      const bitmap = await browser.browsingContext.currentWindowGlobal.drawSnapshot(null, scale, "white");
      pen.drawImage(bitmap, 0, 0);
      bitmap.close();
    }
    return { png: canvas.toDataURL("image/png", PNG_OPTIONS).split(",")[1] };
  },
};

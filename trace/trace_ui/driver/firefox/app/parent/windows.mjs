// The page's windows, each a <browser> in the one real window: their settings, navigations and pictures.

import { implementing } from "../xpcom.mjs";
import { tell } from "./link.mjs";
import { onEnd, replay } from "./replay.mjs";

const { STATE_START, STATE_STOP, STATE_IS_DOCUMENT, STATE_IS_WINDOW, LOCATION_CHANGE_SAME_DOCUMENT, LOCATION_CHANGE_ERROR_PAGE } =
  Ci.nsIWebProgressListener;
const PNG_OPTIONS = "-moz-parse-options:transparency=none;png-zlib-level=1;png-filter=sub";
const BY_TRACE = { triggeringPrincipal: Services.scriptSecurityManager.getSystemPrincipal() };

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

function resize(browser, width, height) {
  browser.style.cssText = `position: fixed; left: 0; top: 0; background: white; width: ${width}px; height: ${height}px`;
  chrome.resizeTo(width, height);
  browser.browsingContext?.setScreenAreaOverride(width, height);
  browser.getBoundingClientRect();
}

function open(openWindowInfo) {
  const browser = chrome.document.createXULElement("browser");
  const remoteType = ChromeUtils.predictRemoteTypeForURI("http://localhost/", { window: chrome, userContextId: replay.id });
  const attributes = { type: "content", remote: "true", remoteType, maychangeremoteness: "true", usercontextid: replay.id };
  for (const [name, value] of Object.entries({ ...attributes, manualactiveness: "true", disableglobalhistory: "true" })) {
    browser.setAttribute(name, value);
  }
  if (openWindowInfo) {
    browser.setAttribute("nodefaultsrc", "true");
    browser.openWindowInfo = openWindowInfo;
  }
  resize(browser, replay.width, replay.height);
  chrome.document.documentElement.append(browser);
  const context = browser.browsingContext;
  const id = context.browserId;
  tell("windowOpened", { window: id });
  resize(browser, replay.width, replay.height);
  Object.assign(context, { languageOverride: replay.locale, timezoneOverride: replay.timezone, prefersColorSchemeOverride: replay.colorScheme });
  browser.docShellIsActive = true;
  const listener = followNavigations(id);
  context.webProgress.addProgressListener(listener, Ci.nsIWebProgress.NOTIFY_STATE_ALL | Ci.nsIWebProgress.NOTIFY_LOCATION);
  browser.addEventListener("DOMWindowClose", (event) => (event.preventDefault(), close(id)));
  browser.addEventListener("oop-browser-crashed", () => tell("crashed", {}));
  windows.set(id, { browser, listener });
  browser.focus();
  return browser;
}

function close(id) {
  const browser = windows.get(id)?.browser;
  if (!browser) return;
  windows.delete(id);
  browser.remove();
  [...windows.values()].at(-1)?.browser.focus();
  tell("windowClosed", { window: id });
}

export function adoptChromeWindow(window) {
  chrome = window;
  const opened = ({ openWindowInfo }) => (replay.id ? open(openWindowInfo) : null);
  chrome.browserDOMWindow = implementing(["nsIBrowserDOMWindow"], {
    createContentWindowInFrame: (_uri, params) => opened(params),
    openURIInFrame(uri, params) {
      const browser = opened(params);
      const { triggeringPrincipal, referrerInfo, policyContainer } = params;
      tell("navigationBegan", { window: browser.browserId, frame: 0, url: uri?.spec });
      if (uri) browser.loadURI(uri, { triggeringPrincipal, referrerInfo, policyContainer });
      return browser;
    },
    canClose: () => true,
    tabCount: 2,
  });
  chrome.focus();
  onEnd.push(() => [...windows.keys()].forEach(close));
}

export const windowCommands = {
  openWindow: () => ({ window: open().browserId }),
  closeWindow: ({ window }) => close(window),
  focus: ({ window }) => browserOf(window).focus(),

  resize({ window, width, height }) {
    Object.assign(replay, { width, height });
    resize(browserOf(window), width, height);
  },

  navigate: ({ window, url }) => browserOf(window).browsingContext.loadURI(Services.io.newURI(url), { ...BY_TRACE, hasValidUserGestureActivation: true }),

  /** 0 steps reload. */
  traverse({ window, steps }) {
    const context = browserOf(window).browsingContext;
    const history = context.sessionHistory;
    const index = history.index + steps;
    if (index < 0 || index >= history.count || (steps && !index && history.getEntryAtIndex(0).URI.spec === "about:blank")) return { beyond: true };
    if (steps) context.goToIndex(index, true);
    else context.reload(Ci.nsIWebNavigation.LOAD_FLAGS_NONE);
  },

  /** As the compositor has it, with its scroll bars, backdrop filters and view transitions. */
  picture({ window }) {
    const browser = browserOf(window);
    for (const { browser: one } of windows.values()) one.style.zIndex = Number(one === browser);
    const [{ width, height }, scale] = [browser.getBoundingClientRect(), chrome.devicePixelRatio];
    const canvas = chrome.document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
    Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
    const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
    pen.scale(scale, scale);
    pen.drawWindow(chrome, 0, 0, width, height, "white", pen.DRAWWINDOW_DRAW_VIEW | pen.DRAWWINDOW_DRAW_CARET | pen.DRAWWINDOW_USE_WIDGET_LAYERS);
    return { png: canvas.toDataURL("image/png", PNG_OPTIONS).split(",")[1] };
  },
};

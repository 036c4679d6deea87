// Firefox's main process: carries out Trace's calls, or passes them on to the process of the page.

import { answer, missingFrom } from "../xpcom.mjs";
import "./downloads.mjs";
import { listen, sendText, tell } from "./link.mjs";
import { dropCancelled, networkCommands } from "./network.mjs";
import { replay, replayCommands } from "./replay.mjs";
import { adoptChromeWindow, windowCommands } from "./windows.mjs";

/** The process of each realm, as the way to send it a message. */
const homes = new Map();
const births = [];

const commands = {
  ...replayCommands,
  ...windowCommands,
  ...networkCommands,
  birth: (birth) => void births.push(birth),
  syntaxError({ source }) {
    try {
      Cu.evalInSandbox(`new Function(${JSON.stringify(source)})`, Cu.Sandbox(null));
    } catch (error) {
      return { text: String(error) };
    }
  },
  describe: (_, window = Services.wm.getMostRecentWindow(null)) => ({
    version: Services.appinfo.platformVersion,
    missing: missingFrom({
      "nsIReplacedHttpResponse nsITraceableChannel nsIWorkerDebuggerManager nsITextInputProcessor": Ci,
      "languageOverride timezoneOverride prefersColorSchemeOverride setScreenAreaOverride": BrowsingContext.prototype,
      predictRemoteTypeForURI: ChromeUtils,
      drawWindow: window.CanvasRenderingContext2D.prototype,
      setResponseOverride: Services.io
        .newChannel("http://localhost/", null, null, null, Services.scriptSecurityManager.getSystemPrincipal(), null, 8, 1)
        .QueryInterface(Ci.nsIHttpChannelInternal),
    }),
  }),
};

async function carryOut(message) {
  const { id, method, params, sessionId: realm } = message;
  if (realm) homes.get(realm)?.sendAsyncMessage("trace:call", message);
  else sendText(JSON.stringify(await answer(id, () => commands[method](params))));
}

function hearContent() {
  Services.ppmm.addMessageListener("trace:tell", ({ data: [container, text] }) => {
    if (container !== replay.id) return;
    dropCancelled();
    sendText(text);
  });
  Services.ppmm.addMessageListener("trace:began", ({ data, target }) => homes.set(data, target));
  Services.ppmm.addMessageListener("trace:ended", ({ data }) => homes.delete(data));
  // The page's process stands still until it has the answer.
  Services.ppmm.addMessageListener("trace:ask", ({ data: [asker, kind] }) => {
    if (asker !== replay.id) return null;
    tell("birthAsked", { kind });
    Services.tm.spinEventLoopUntilOrQuit("Trace", () => births.length > 0 || replay.id !== asker);
    return births.shift()?.text;
  });
}

/** The parts of Firefox's own interface that pages can tell: the controls of dates and videos, and window.close(). */
function registerActors() {
  const side = (name, events) => ({ esModuleURI: `resource://gre/${name}.sys.mjs`, events });
  const widgets = side("actors/UAWidgetsChild", { UAWidgetSetupOrChange: {}, UAWidgetTeardown: {} });
  ChromeUtils.registerWindowActor("UAWidgets", { child: widgets, allFrames: true });
  const closing = side("actors/BrowserElementChild", { DOMWindowClose: {} });
  ChromeUtils.registerWindowActor("BrowserElement", { parent: side("actors/BrowserElementParent"), child: closing, allFrames: true });
  ChromeUtils.registerProcessActor("ContentPrefs", { parent: side("modules/ContentPrefServiceParent"), child: side("modules/ContentPrefServiceChild") });
}

export function start(window) {
  registerActors();
  adoptChromeWindow(window);
  hearContent();
  Services.ppmm.loadProcessScript("chrome://trace/content/content/start.js", true);
  listen(carryOut);
}

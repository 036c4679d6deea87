// Firefox's main process: carries out Trace's calls, or passes them on to the process of the page.

import { answer, implementing, missingFrom, replaceComponent } from "../xpcom.mjs";
import { listen, send, tell } from "./link.mjs";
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
};

async function carryOut(message) {
  const { id, method, params, sessionId: realm } = message;
  if (realm) homes.get(realm)?.sendAsyncMessage("trace:call", message);
  else send(await answer(id, () => commands[method](params)));
}

function hearContent() {
  Services.ppmm.addMessageListener("trace:tell", ({ data: [container, message] }) => {
    if (container !== replay.id) return;
    dropCancelled();
    send(message);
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

// These parts of Firefox's interface would open popups over the page, or act on it in real time.
const UNWANTED_ACTORS = "AutoComplete AutoScroll ContextMenu DOMFullscreen FormHistory FormValidation LoginManager PictureInPictureToggle Select";

/** Returns what this Firefox lacks. */
export function start(window) {
  const missing = missingFrom({
    "nsIReplacedHttpResponse nsITraceableChannel nsIWorkerDebuggerManager nsITextInputProcessor": Ci,
    "prefersColorSchemeOverride setScreenAreaOverride": BrowsingContext.prototype,
    "activateBrowserForPrintPreview getPanel": window.gBrowser,
    drawSnapshot: WindowGlobalParent.prototype,
    drawWindow: window.CanvasRenderingContext2D.prototype,
    setResponseOverride: Services.io
      .newChannel("http://localhost/", null, null, null, Services.scriptSecurityManager.getSystemPrincipal(), null, 8, 1)
      .QueryInterface(Ci.nsIHttpChannelInternal),
  });
  if (missing.length) return missing;
  for (const name of UNWANTED_ACTORS.split(" ")) ChromeUtils.unregisterWindowActor(name);
  // A link such as mailto: starts no program.
  replaceComponent("@mozilla.org/content-dispatch-chooser;1", () => implementing(["nsIContentDispatchChooser"], { handleURI() {} }));
  adoptChromeWindow(window);
  hearContent();
  Services.ppmm.loadProcessScript("resource://trace/content/start.js", true);
  listen(carryOut);
  return [];
}

// Uncaught exceptions, unhandled rejections and calls of console.error, of documents and workers.
// BiDi's log takes back no rejection that is handled later, and has nothing of shared or service workers.

import { implementing, observe } from "../xpcom.mjs";
import { currentReplay, isOurs, realms, tell } from "./link.mjs";

/** What a worker with no window of its own says has no window's id. */
const isOfReplay = (innerId) => (typeof innerId === "number" && innerId ? realms.has(String(innerId)) : currentReplay().id > 0);

function textOf(value) {
  try {
    const own = Cu.waiveXrays(value);
    if (Object(value) !== value || ChromeUtils.getClassName(value) !== "Object") return String(own);
    return `{${Object.entries(own).slice(0, 5).map(([name, one]) => `${name}: ${String(one)}`).join(", ")}}`;
  } catch {
    return "Object";
  }
}

/** The key of each rejection that was reported, by its window and text. */
const rejections = new Map();
let count = 0;

Services.console.registerListener(
  implementing(["nsIConsoleListener"], {
    observe(message) {
      if (!(message instanceof Ci.nsIScriptError) || message.flags & (Ci.nsIScriptError.warningFlag | Ci.nsIScriptError.infoFlag)) return;
      if (!/^(content javascript|Web Worker)$/.test(message.category) || !realms.has(String(message.innerWindowID))) return;
      if (/^(chrome|resource|about):(?!srcdoc|blank)/.test(message.sourceName)) return;
      const [key, text] = [`${Services.appinfo.processID}-${++count}`, message.errorMessage.replace(/^uncaught exception: /, "")];
      if (message.isPromiseRejection) rejections.set(`${message.innerWindowID} ${text}`, key);
      tell("thrown", { key, text });
    },
  }),
);

observe("content-document-global-created", (window) => {
  if (!isOurs(window.browsingContext.originAttributes)) return;
  const id = window.windowGlobalChild.innerWindowId;
  const takeBack = ({ reason }) => {
    const key = rejections.get(`${id} ${textOf(reason)}`) ?? rejections.get(`${id} Object`);
    if (key) tell("thrown", { key, text: null });
  };
  window.addEventListener("rejectionhandled", takeBack, { mozSystemGroup: true });
});

Cc["@mozilla.org/consoleAPI-storage;1"].getService(Ci.nsIConsoleAPIStorage).addLogEventListener((message) => {
  const { level, innerID, chromeContext, arguments: values, styles = [] } = message.wrappedJSObject ?? message;
  if (level !== "error" || chromeContext || !isOfReplay(innerID)) return;
  // Firefox has filled the places, such as %s, and cut the text at each %c.
  const texts = Array.from(values, textOf);
  tell("logged", { text: [texts.splice(0, styles.length || 1).join(""), ...texts].join(" ") });
}, Services.scriptSecurityManager.getSystemPrincipal());

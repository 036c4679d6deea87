// Workers: each waits at its start until the clock is in, by way of Firefox's debugger for workers.
// BiDi's preload scripts run in no worker.

import { implementing } from "../xpcom.mjs";
import { askBirth, begin, currentReplay, end, isOurs, send } from "./link.mjs";

const manager = Cc["@mozilla.org/dom/workers/workerdebuggermanager;1"].getService(Ci.nsIWorkerDebuggerManager);
const KINDS = ["worker", "shared_worker", "service_worker"];

function onRegister(worker) {
  const principal = worker.window?.document.nodePrincipal ?? worker.principal;
  if (worker.isChrome || !currentReplay().id || (principal && !isOurs(principal.originAttributes))) return;
  const source = askBirth("worker");
  if (!source) return;
  const id = `worker-${worker.id}`;
  worker.setDebuggerReady(false);
  worker.addListener(
    implementing(["nsIWorkerDebuggerListener"], {
      onClose: () => end(id),
      onError: (_file, _line, message) => console.error(message),
      onMessage(text) {
        const message = JSON.parse(text);
        if (!message.ready) return send(message);
        begin(id, { worker }, { kind: KINDS[worker.type] });
        worker.setDebuggerReady(true);
      },
    }),
  );
  worker.initialize("resource://trace/content/in_worker.js");
  worker.postMessage(JSON.stringify({ realm: id, source }));
}

manager.addListener(implementing(["nsIWorkerDebuggerManagerListener"], { onRegister, onUnregister() {} }));

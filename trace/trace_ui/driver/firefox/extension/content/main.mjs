// A process of the page: carries out Trace's calls to its documents and workers.

import { answer } from "../xpcom.mjs";
import "./console.mjs";
import "./dialogs.mjs";
import { documentCommands } from "./documents.mjs";
import { inputCommands } from "./input.mjs";
import { realms, send } from "./link.mjs";
import "./workers.mjs";

const commands = { ...documentCommands, ...inputCommands };

async function carryOut({ id, method, params, sessionId }) {
  const realm = realms.get(sessionId);
  if (realm?.worker) realm.worker.postMessage(JSON.stringify({ id, ...params }));
  else if (realm) send(await answer(id, () => commands[method](realm, params)));
}

// In a task of its own: under a message's listener, the page's promises would wait until the whole call had returned.
Services.cpmm.addMessageListener("trace:call", ({ data }) => Services.tm.dispatchToMainThread(() => void carryOut(data)));

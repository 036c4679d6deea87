// The way from a page's process to Trace, and what Trace has said of the replay.

export const currentReplay = () => Services.cpmm.sharedData.get("trace") ?? { id: 0 };
/** Firefox starts a process for each container, and that of a replay that has ended may still be running. */
const container = Number(Services.appinfo.remoteType.match(/userContextId=(\d+)/)?.[1]);

export function send(message) {
  Services.cpmm.sendAsyncMessage("trace:tell", [container || currentReplay().id, message]);
}

export function tell(method, params) {
  send({ method, params });
}

/** Whether something with these origin attributes is of the replay that is running. */
export const isOurs = ({ userContextId }) => userContextId > 0 && userContextId === currentReplay().id;

/** By id: `{window, global}` for a document, and `{worker}` for a worker. */
export const realms = new Map();

export function begin(id, realm, details) {
  realms.set(id, realm);
  Services.cpmm.sendAsyncMessage("trace:began", id);
  tell("realmBegan", { realm: id, ...details });
}

export function end(id) {
  if (!realms.delete(id)) return;
  Services.cpmm.sendAsyncMessage("trace:ended", id);
  tell("realmEnded", { realm: id });
}

/** Waits for Trace, so that nothing of the page runs meanwhile. */
export const askBirth = (kind) => Services.cpmm.sendSyncMessage("trace:ask", [container || currentReplay().id, kind])[0];

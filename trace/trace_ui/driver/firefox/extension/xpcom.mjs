// What both of Firefox's processes need of its component system.

/** Hear a notification. */
export function observe(topic, listener) {
  Services.obs.addObserver((subject, _, data) => listener(subject, data), topic);
}

/** An object that native code can call through these interfaces. */
export function implementing(interfaces, members) {
  return Object.assign(members, { QueryInterface: ChromeUtils.generateQI(interfaces) });
}

/** Put our own in the place of one of Firefox's components. */
export function replaceComponent(contract, make) {
  const factory = implementing(["nsIFactory"], { createInstance: (wanted) => make().QueryInterface(wanted) });
  Components.manager.QueryInterface(Ci.nsIComponentRegistrar).registerFactory(Services.uuid.generateUUID(), "", contract, factory);
}

/** A request's id, which stays through redirects, since Firefox hands a channel's properties on. */
export function requestId(channel) {
  channel.QueryInterface(Ci.nsIWritablePropertyBag2);
  if (!channel.hasKey("traceId")) channel.setPropertyAsACString("traceId", String(channel.channelId));
  return channel.getPropertyAsACString("traceId");
}

/** The message that answers a call, once `run` has settled. */
export async function answer(id, run) {
  try {
    return { type: "success", id, result: (await run()) ?? {} };
  } catch (error) {
    return { type: "error", id, error: "unknown error", message: String(error) };
  }
}

/** Trace relies on interfaces that Firefox keeps for itself, so it names those that a version lacks. */
export function missingFrom(owners) {
  return Object.entries(owners).flatMap(([names, owner]) => names.split(" ").filter((name) => !(owner && name in owner)));
}

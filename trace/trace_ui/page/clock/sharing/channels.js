// BroadcastChannel, Web Locks and shared workers: how the documents and workers of one origin find each other.

import { beginWork, clock, schedule } from "../clock.js";
import { dispatchMessage, mail } from "../messages.js";
import { emit, listen, native, scope, wrap, wrapAfter, wrapClass } from "../natives.js";
import { announce, asNews, roundTrips } from "./news.js";

const { BroadcastChannel: NativeChannel, origin } = scope;
const { postMessage: broadcast, close } = NativeChannel.prototype;

/** The page's open channels, oldest first. @type {Set<BroadcastChannel>} */
const channels = new Set();
/** Carries the messages of all of them, so the driver need only know who listens. @type {BroadcastChannel | undefined} */
let carrier;
/** For each shared worker that has yet to take this document's connection. @type {(() => void)[]} */
const connecting = [];

/** @param {string} name @param {unknown} data @param {BroadcastChannel} [sender] */
function deliveries(name, data, sender) {
  const receivers = [...channels].filter((channel) => channel.name === name && channel !== sender);
  return receivers.map((channel) => {
    const copy = native.structuredClone(data);
    return () => channels.has(channel) && dispatchMessage(channel, { data: copy, origin });
  });
}

/** @returns {BroadcastChannel} */
function openCarrier() {
  if (carrier) return carrier;
  const [opened, tester] = [new NativeChannel("__trace"), new NativeChannel("__trace")];
  // Once it hears anything, the browser knows of it.
  const known = beginWork("a BroadcastChannel's start");
  broadcast.call(tester, {});
  listen(opened, "message", ({ data: { name, data, connected } }) => {
    close.call(tester);
    known();
    if (connected) connecting.shift()?.();
    if (name === undefined) return;
    mail.balance--;
    mail.inbox.push(...deliveries(name, data));
  });
  emit({ hears: origin });
  return (carrier = opened);
}

function controlBroadcasts() {
  wrapClass("BroadcastChannel", (make, args) => {
    const channel = make(...args);
    channels.add(channel);
    openCarrier();
    return channel;
  });
  wrapAfter(NativeChannel.prototype, "close", (_, channel) => void channels.delete(channel));
  wrap(NativeChannel.prototype, "postMessage", (original, sender, [data]) => {
    if (!channels.has(sender)) return original.call(sender, data);
    original.call(openCarrier(), { name: sender.name, data });
    for (const deliver of deliveries(sender.name, data, sender)) schedule(deliver);
    emit({ broadcast: origin });
    clock.interrupted = true;
  });
}

function controlLocks() {
  const query = scope.LockManager?.prototype.query;
  /** @type {(() => Promise<unknown>) | undefined} */
  let roundTrip;
  wrapAfter(scope.LockManager?.prototype, "query", (snapshot) => asNews(snapshot, "a Web Lock"));
  wrap(scope.LockManager?.prototype, "request", (original, locks, args) => {
    const at = Math.min(args.length - 1, 2);
    const callback = args[at];
    if (typeof callback !== "function") return Reflect.apply(original, locks, args);
    roundTrips.add((roundTrip ??= () => query.call(locks).catch(() => {})));
    const changed = () => void asNews(/** @type {Function} */ (roundTrip)(), "a Web Lock");
    /** @param {unknown} lock */
    const granted = async (lock) => {
      await new Promise((resolve) => mail.inbox.push(() => resolve(null)));
      return callback(lock);
    };
    const released = Reflect.apply(original, locks, args.with(at, granted));
    changed();
    return released.finally(changed);
  });
}

function controlSharedWorkers() {
  wrapClass("SharedWorker", (make, args) => {
    emit({ now: clock.now });
    // Such a worker has an origin of its own, and so no way to say that it has started.
    const mute = `${args[0]}`.startsWith("data:");
    // One that is running already may answer at once.
    if (!mute) openCarrier();
    const worker = make(...args);
    announce();
    if (mute) return worker;
    const started = beginWork("a shared worker's start");
    connecting.push(started);
    listen(worker, "error", () => connecting.includes(started) && connecting.splice(connecting.indexOf(started), 1)[0]());
    return worker;
  });
  if (scope.SharedWorkerGlobalScope) listen(scope, "connect", () => broadcast.call(openCarrier(), { connected: true }));
}

export function controlChannels() {
  controlBroadcasts();
  controlLocks();
  controlSharedWorkers();
}

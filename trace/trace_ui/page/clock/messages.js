// Messages between ports, windows and workers become virtual tasks. React's scheduler runs on them.

import { beginWork, clock, schedule } from "./clock.js";
import { emit, inWindow, listen, native, scope, wrap, wrapAfter, wrapClass, wrapProperty } from "./natives.js";

const HELLO = "__traceHello";

export const mail = {
  /** Sent through the browser minus received from it, since the driver last asked. It waits for the total to be 0. */
  balance: 0,
  /** From other documents and workers. They wait until the driver has brought every clock to the same time.
   * @type {(() => void)[]} */
  inbox: [],
  /** How many of this document's workers have yet to run their script. */
  startingWorkers: 0,
};

/** The other end of each channel made here. @type {WeakMap<MessagePort, MessagePort>} */
const peers = new WeakMap();
/** @type {WeakSet<MessagePort>} */
const startedPorts = new WeakSet();
/** How many messages to each port are going through the browser. No later one may overtake them. @type {WeakMap<object, number>} */
const underway = new WeakMap();
/** For each port that is here and has never listened, how many messages wait for it. They are no mail until it does,
 * or is handed on. @type {WeakMap<object, number>} */
const unheard = new WeakMap();
/** Closed ports and terminated workers, which deliver nothing more. @type {WeakSet<object>} */
const closed = new WeakSet();

/** @param {EventTarget} target @param {Loose} message */
export function dispatchMessage(target, { data, origin = "", source = null, ports = [] }) {
  if (closed.has(target)) return;
  // Firefox's constructor refuses a window of another origin.
  const foreign = source && Object.getPrototypeOf(source) === null;
  const event = new MessageEvent("message", { data, origin, source: foreign ? null : source, ports: [...ports] });
  if (foreign) Object.defineProperty(event, "source", { value: source });
  // The constructor turns it into null.
  if (data === undefined) Object.defineProperty(event, "data", { value: undefined });
  native.dispatch.call(target, event);
}

export function deliverMail() {
  for (const dispatch of mail.inbox.splice(0)) schedule(dispatch);
}

/**
 * Take the browser's message events before the page hears them.
 * @param {EventTarget} target
 * @param {boolean} counted Whether the sender added them to its balance.
 * @param {() => void} [onHello]
 */
function intercept(target, counted, onHello) {
  listen(target, "message", (event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    if (event.data === HELLO) return onHello?.();
    const { data, origin, source, ports } = event;
    const dispatch = () => {
      if (underway.has(target)) underway.set(target, (underway.get(target) ?? 0) - 1);
      dispatchMessage(target, { data, origin, source, ports });
    };
    if (counted) mail.balance--;
    if (source === scope) schedule(dispatch);
    else mail.inbox.push(dispatch);
  });
}

/** @param {object} port */
function countUnheard(port) {
  mail.balance += unheard.get(port) ?? 0;
  clock.interrupted ||= Boolean(unheard.get(port));
  unheard.delete(port);
}

/** A port that was handed on no longer listens here. @param {Loose} options Or the list itself. */
function forgetTransferred(options) {
  for (const port of options?.transfer ?? (options?.[Symbol.iterator] ? options : [])) (startedPorts.delete(port), countUnheard(port));
}

/** @param {Function} original @param {Loose} self @param {Loose[]} args */
export function sendCounted(original, self, args) {
  Reflect.apply(original, self, args);
  forgetTransferred(args[1]);
  const peer = peers.get(self);
  if (closed.has(self) || (peer && closed.has(peer))) return;
  if (peer) underway.set(peer, (underway.get(peer) ?? 0) + 1);
  if (peer && unheard.has(peer)) return void unheard.set(peer, (unheard.get(peer) ?? 0) + 1);
  mail.balance++;
  clock.interrupted = true;
}

function controlPorts() {
  const ports = MessagePort.prototype;
  /** @type {WeakSet<MessagePort>} */
  const intercepted = new WeakSet();
  /** A port calls its listeners in the order in which they were added, so ours goes in first. @param {MessagePort} port */
  const watch = (port) => {
    if (!intercepted.has(port)) intercept(port, true);
    intercepted.add(port);
  };
  /** @param {MessagePort} port */
  const start = (port) => (watch(port), startedPorts.add(port), countUnheard(port));
  // The method is looked up at each call, since Zone.js and error trackers replace it later.
  wrap(ports, "addEventListener", (_, port, args) => (watch(port), Reflect.apply(EventTarget.prototype.addEventListener, port, args)));
  wrapClass("MessageChannel", (make) => {
    const channel = make();
    peers.set(channel.port1, channel.port2).set(channel.port2, channel.port1);
    unheard.set(channel.port1, 0).set(channel.port2, 0);
    return channel;
  });
  wrapProperty(ports, "onmessage", { set: (port, handler, write) => (start(port), write(handler)) });
  wrapAfter(ports, "start", (_, port) => void start(port));
  wrapAfter(ports, "close", (_, port) => void closed.add(port));
  wrapAfter(scope, "structuredClone", (_, _self, [, options]) => forgetTransferred(options));
  wrap(ports, "postMessage", (original, port, args) => {
    const peer = peers.get(port);
    // An end that is not listening here may have been handed to another document or worker.
    const direct = peer && startedPorts.has(peer) && !underway.get(peer) && !closed.has(port);
    if (!direct || !(args[1] === undefined || (Array.isArray(args[1]) && !args[1].length))) return sendCounted(original, port, args);
    try {
      const data = native.structuredClone(args[0]);
      schedule(() => dispatchMessage(peer, { data }));
    } catch {
      // It refuses the same data, in its own words.
      sendCounted(original, port, args);
    }
  });
}

function controlWorkers() {
  /** @type {WeakMap<Worker, () => void>} */
  const starting = new WeakMap();
  const post = scope.Worker?.prototype.postMessage;
  wrapClass("Worker", (make, args) => {
    emit({ now: clock.now });
    const worker = make(...args);
    // A worker takes its first message only after its script has run.
    const done = beginWork("a worker's start");
    const started = () => ((mail.startingWorkers -= Number(starting.delete(worker))), done());
    mail.startingWorkers++;
    starting.set(worker, started);
    intercept(worker, true, started);
    listen(worker, "error", started);
    post.call(worker, HELLO);
    clock.interrupted = true;
    return worker;
  });
  wrap(scope.Worker?.prototype, "postMessage", sendCounted);
  wrapAfter(scope.Worker?.prototype, "terminate", (_, worker) => {
    closed.add(worker);
    starting.get(worker)?.();
  });
}

export function controlMessages() {
  controlPorts();
  controlWorkers();
  if (inWindow) {
    // Windows of one process post straight to each other's task queue, so there is nothing to count.
    intercept(scope, false);
  } else if (scope.DedicatedWorkerGlobalScope) {
    const post = scope.postMessage.bind(scope);
    intercept(scope, true, () => post(HELLO));
    wrap(scope, "postMessage", (original, _, args) => sendCounted(original, scope, args));
    wrap(scope, "close", (original) => (post(HELLO), original.call(scope)));
  }
}

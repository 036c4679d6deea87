// A stream that a page hands to its service worker, as mock servers do with a body. The browser would carry its pieces
// on real time, so they go as messages.

import { scope, wrap, wrapProperty } from "../natives.js";

const HANDED = "__traceStream";
const MAX_DEPTH = 4;

/** The ports that came with a service worker's messages. @type {WeakSet<MessagePort>} */
export const workerPorts = new WeakSet();

/** A copy in which `swap` has replaced what it wanted to. @param {Loose} value @param {(value: Loose) => unknown} swap @returns {Loose} */
function swapped(value, swap, depth = MAX_DEPTH) {
  const other = swap(value);
  if (other) return other;
  if (!depth || value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, swapped(member, swap, depth - 1)]));
}

/** @param {ReadableStream} stream @returns {MessagePort} */
function serve(stream) {
  const [reader, { port1, port2 }] = [stream.getReader(), new MessageChannel()];
  port1.onmessage = async ({ data }) => {
    if (data === "cancel") return reader.cancel().catch(() => {});
    const read = await reader.read().catch(() => ({ failed: true }));
    port1.postMessage(read);
  };
  return port2;
}

/** @param {MessagePort} port */
function receive(port) {
  /** @type {UnderlyingDefaultSource} */
  const source = {
    async pull(stream) {
      port.postMessage("pull");
      const { value, done, failed } = await new Promise((resolve) => (port.onmessage = ({ data }) => resolve(data)));
      if (failed) stream.error(new TypeError("network error"));
      else if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: () => port.postMessage("cancel"),
  };
  // Made as the worker's code would make it, so that own_bodies.js knows it.
  return new scope.ReadableStream(source);
}

export function sendStreamsAsMessages() {
  wrap(MessagePort.prototype, "postMessage", (original, port, args) => {
    const listed = workerPorts.has(port) && (args[1]?.transfer ?? args[1]);
    if (!Array.isArray(listed) || !listed.some((one) => one instanceof ReadableStream)) return Reflect.apply(original, port, args);
    const transfer = [...listed];
    const data = swapped(args[0], (value) => {
      const at = value instanceof ReadableStream ? transfer.indexOf(value) : -1;
      return at >= 0 && { [HANDED]: (transfer[at] = serve(value)) };
    });
    return original.call(port, { [HANDED]: true, data }, transfer);
  });
}

export function receiveStreamsAsMessages() {
  /** @type {WeakMap<object, unknown>} */
  const received = new WeakMap();
  wrapProperty(MessageEvent.prototype, "data", {
    get: (event, read) => {
      const sent = read();
      if (event.isTrusted || sent?.[HANDED] !== true) return sent;
      if (!received.has(event)) received.set(event, swapped(sent.data, (value) => value?.[HANDED] && receive(value[HANDED])));
      return received.get(event);
    },
  });
}

// What sockets and streamed bodies share. The driver hears all that the page sends and all that a server says, and
// decides when the page gets it: replay/network/connections.py.

import { clock, schedule } from "../clock.js";
import { emit } from "../natives.js";

/** @type {Map<number, {hear: (signal: Signal) => void, cause: Cause}>} */
const connections = new Map();
let lastId = 0;

/**
 * Returns the way to tell the driver what the page does with it, or what its server does.
 * @param {object} about
 * @param {(signal: Signal) => void} hear
 * @returns {(from: "page" | "server", signal: Signal) => void}
 */
export function connect(about, hear) {
  const id = ++lastId;
  const connection = { hear, cause: { action: clock.cause.action } };
  connections.set(id, connection);
  /** @param {object} news */
  const tell = (news) => emit({ connection: { id, at: clock.now, cause: clock.cause.action, ...news } });
  clock.interrupted = true;
  tell({ about });
  return (from, signal) => {
    if (from === "page") {
      clock.interrupted = true;
      connection.cause = { action: Math.max(connection.cause.action, clock.cause.action) };
    }
    tell({ [from]: signal });
  };
}

/** @param {number} now @param {number} id @param {Signal[]} signals */
export function receive(now, id, signals) {
  const connection = connections.get(id);
  if (!connection) return;
  clock.now = Math.max(clock.now, now);
  for (const signal of signals) {
    schedule(() => connection.hear(signal), 0, { cause: connection.cause });
    if (signal.kind === "close") connections.delete(id);
  }
}

/** @param {string | ArrayBuffer | ArrayBufferView} data @returns {Signal} */
export function dataSignal(data) {
  if (typeof data === "string") return { kind: "data", text: data.toWellFormed() };
  const bytes = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
  let letters = "";
  for (let at = 0; at < bytes.length; at += 8192) letters += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return { kind: "data", binary: btoa(letters) };
}

/** @param {Signal} signal */
export function bytesOf({ text, binary }) {
  if (binary === undefined) return new TextEncoder().encode(text);
  const letters = atob(binary);
  return new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
}

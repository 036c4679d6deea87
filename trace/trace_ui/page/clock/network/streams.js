// Bodies that come in pieces. The page keeps the browser's Response, and reads a body that the driver feeds.

import { BODY_READERS } from "../background_work.js";
import { beginWork } from "../clock.js";
import { bytesOf, connect, dataSignal } from "./connections.js";
import { native, wrap, wrapProperty } from "../natives.js";

// replay/network/traffic.py has the same three.
export const SCRIPT_HEADER = "x-trace-script";
const STREAM_TYPE = /event-stream|ndjson|jsonl|json-seq|stream\+json/i;
const STREAM_LIMIT_MS = 2000;

const HAS_BYTE_STREAMS = "ReadableByteStreamController" in globalThis;

/** For each streamed response, one that holds the body as the page gets it. @type {WeakMap<Response, Response>} */
const feeds = new WeakMap();
/** The browser's own. Its readers don't stop the clock, which must run for a stream to end. @type {Loose} */
const members = Object.getOwnPropertyDescriptors(Response.prototype);
const [clone, realBody] = [members.clone.value, members.body.get];

/**
 * Read a fetched body to its end, since one that nobody reads never finishes loading, and the driver would wait for it.
 * Resolves once it is clear whether it is a stream.
 * @param {Response} response
 * @param {AbortSignal | undefined} abort
 */
export async function followBody(response, abort) {
  /** @type {ReadableStreamDefaultReader<Uint8Array> | undefined} */
  const reader = realBody.call(clone.call(response))?.getReader();
  if (!reader) return;
  const [script, type] = [response.headers.get(SCRIPT_HEADER), response.headers.get("content-type") ?? ""];
  /** @type {(chunk: Uint8Array) => unknown} */
  let take = () => {};
  const failure = (async () => {
    for (let read; !(read = await reader.read()).done; ) take(read.value);
  })().then(() => false, () => true);
  /** @type {Uint8Array[]} */
  const early = [];
  if (script === null && !STREAM_TYPE.test(type)) {
    if (response.headers.has("content-length") || type.startsWith("application/json")) return;
    take = (chunk) => early.push(chunk);
    const done = beginWork("a body");
    const open = await new Promise((resolve) => (native.setTimeout(() => resolve(true), STREAM_LIMIT_MS), failure.then(() => resolve(false))));
    done();
    if (!open) return;
  }
  const tell = feed(response, script, abort, () => {
    for (const branch of [reader, realBody.call(response)]) branch.cancel().catch(() => {});
  });
  if (script !== null) return;
  take = (chunk) => tell("server", dataSignal(chunk));
  early.forEach(take);
  failure.then((failed) => tell("server", { kind: "close", failed }));
}

/** @param {Response} response @param {string | null} script @param {AbortSignal | undefined} abort @param {() => void} hangUp */
function feed(response, script, abort, hangUp) {
  /** @type {ReadableByteStreamController} */
  let body;
  let ended = false;
  const leave = () => {
    if (!ended) tell("page", { kind: "close" });
    ended = true;
    hangUp();
  };
  const stream = new ReadableStream({ type: HAS_BYTE_STREAMS ? "bytes" : undefined, start: (/** @type {Loose} */ controller) => void (body = controller), cancel: leave });
  const tell = connect({ url: response.url, script }, (signal) => {
    if (ended) return;
    ended = signal.kind === "close";
    if (signal.failed) body.error(new TypeError("network error"));
    else if (ended) body.close(), body.byobRequest?.respond(0);
    else if (signal.text || signal.binary) body.enqueue(bytesOf(signal));
  });
  abort?.addEventListener("abort", () => (body.error(abort.reason), leave()));
  feeds.set(response, new Response(stream, { headers: { "content-type": response.headers.get("content-type") ?? "" } }));
  return tell;
}

export function controlStreams() {
  const responses = Response.prototype;
  for (const key of /** @type {const} */ (["body", "bodyUsed"])) {
    wrapProperty(responses, key, { get: (self, read) => (feeds.has(self) ? feeds.get(self)?.[key] : read()) });
  }
  for (const key of BODY_READERS.split(" ")) {
    wrap(responses, key, (original, self) => (feeds.has(self) ? members[key].value.call(feeds.get(self)) : original.call(self)));
  }
  wrap(responses, "clone", (_, self) => {
    const fed = feeds.has(self) && clone.call(feeds.get(self));
    const copy = clone.call(self);
    if (fed) feeds.set(copy, fed);
    return copy;
  });
}

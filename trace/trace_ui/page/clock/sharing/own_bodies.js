// Bodies that a service worker writes piece by piece. The page gets each piece through the driver, on the clock.

import { birth, clock } from "../clock.js";
import { dataSignal } from "../network/connections.js";
import { emit, wrap, wrapAfter, wrapClass, wrapProperty } from "../natives.js";
import { SCRIPT_HEADER } from "../network/streams.js";

/** Those that this worker's own code feeds. The rest follow the browser, and end without the clock. @type {WeakSet<object>} */
const ownStreams = new WeakSet();
let lastId = 0;

export class OwnBody {
  ended = false;
  failed = false;
  /** @type {Loose[]} */
  pieces = [];
  /** @type {(signal: Signal) => void} */
  pass = () => {};

  /** @param {Loose} response */
  static of(response) {
    return response instanceof Response && response.body && ownStreams.has(response.body) ? new OwnBody(response) : null;
  }

  /** @param {Response} response */
  constructor(response) {
    this.response = response;
    this.end = this.read(/** @type {ReadableStream} */ (response.body).getReader());
  }

  /** @param {ReadableStreamDefaultReader} reader */
  async read(reader) {
    try {
      for (let read; !(read = await reader.read()).done; ) {
        this.pieces.push(read.value);
        this.pass(dataSignal(read.value));
      }
    } catch {
      this.failed = true;
    }
    this.ended = true;
    this.pass({ kind: "close", failed: this.failed });
  }

  async whole() {
    await this.end;
    return this.failed ? Response.error() : new Response(new Blob(this.pieces), this.response);
  }

  /** A response whose header tells the page's script to expect the pieces. */
  inPieces() {
    const name = `worker ${birth.seed} ${++lastId}`;
    this.pass = (signal) => (emit({ piece: { name, at: clock.now, signal } }), (this.pieces.length = 0));
    for (const piece of this.pieces.splice(0)) this.pass(dataSignal(piece));
    const head = new Response("", this.response);
    head.headers.set(SCRIPT_HEADER, name);
    return head;
  }
}

export function watchOwnStreams() {
  /** @param {ReadableStream} stream */
  const own = (stream) => (ownStreams.add(stream), stream);
  wrapClass("ReadableStream", (make, args) => own(make(...args)));
  wrapProperty(TransformStream.prototype, "readable", { get: (_, read) => own(read()) });
  wrapAfter(ReadableStream.prototype, "pipeThrough", (piped, source) => (ownStreams.has(source) ? own(piped) : piped));
  wrap(Response.prototype, "clone", (original, response) => {
    const [wasOwn, copy] = [ownStreams.has(response.body), original.call(response)];
    if (wasOwn) [response.body, copy.body].forEach(own);
    return copy;
  });
  wrapAfter(ReadableStream.prototype, "tee", (branches, source) => void (ownStreams.has(source) && branches.forEach(own)));
}

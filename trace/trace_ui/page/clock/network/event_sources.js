// The page's EventSource reads through fetch, so that its events and its reconnections are on the clock.

import { schedule } from "../clock.js";
import { native, scope, wrapAfter, wrapClass, wrapProperty } from "../natives.js";

const [CONNECTING, OPEN, CLOSED] = [0, 1, 2];
const RETRY_MS = 3000;

class Source {
  readyState = CONNECTING;
  retryMs = RETRY_MS;
  lastEventId = "";
  abort = new AbortController();

  /** @param {EventSource} target @param {typeof fetch} request */
  constructor(target, request) {
    this.target = target;
    this.request = request;
  }

  /** @param {Event} event @param {number} readyState */
  fire(event, readyState) {
    if (this.readyState === CLOSED) return;
    this.readyState = readyState;
    native.dispatch.call(this.target, event);
  }

  async run() {
    if (this.readyState === CLOSED) return;
    const lastId = String.fromCharCode(...new TextEncoder().encode(this.lastEventId));
    try {
      const response = await this.request.call(scope, this.target.url, {
        headers: { Accept: "text/event-stream", ...(lastId && { "Last-Event-ID": lastId }) },
        credentials: this.target.withCredentials ? "include" : "same-origin",
        cache: "no-store",
        signal: this.abort.signal,
      });
      if (response.status !== 200 || !/^text\/event-stream\s*(;|$)/i.test(response.headers.get("content-type") ?? "")) {
        this.fire(new Event("error"), CLOSED);
        return this.abort.abort();
      }
      this.fire(new Event("open"), OPEN);
      await this.read(response);
    } catch {
      // A dropped connection is tried again, like one that ended.
    }
    schedule(() => {
      this.fire(new Event("error"), CONNECTING);
      if (this.readyState !== CLOSED) schedule(() => this.run(), this.retryMs);
    });
  }

  /** @param {Response} response */
  async read(response) {
    const [reader, decoder] = [/** @type {ReadableStream} */ (response.body).getReader(), new TextDecoder()];
    const origin = new URL(response.url || this.target.url).origin;
    let [rest, afterReturn, type, id] = ["", false, "", this.lastEventId];
    /** @type {string[]} */
    let data = [];
    for (let read; !(read = await reader.read()).done; ) {
      /** @type {string} */
      const text = decoder.decode(read.value, { stream: true });
      const lines = (rest + (afterReturn ? text.replace(/^\n/, "") : text)).split(/\r\n|\r|\n/);
      [rest, afterReturn] = [lines.pop() ?? "", text.endsWith("\r")];
      for (const line of lines) {
        const [, field, value = ""] = /** @type {string[]} */ (/^([^:]*)(?:: ?(.*))?$/s.exec(line));
        if (field === "data") data.push(value);
        else if (field === "event") type = value;
        else if (field === "id" && !value.includes("\0")) id = value;
        else if (field === "retry" && /^\d*$/.test(value)) this.retryMs = value ? Number(value) : RETRY_MS;
        if (line) continue;
        this.lastEventId = id;
        const event = new MessageEvent(type || "message", { data: data.join("\n"), origin, lastEventId: id });
        if (data.length) schedule(() => this.fire(event, OPEN));
        [data, type] = [[], ""];
      }
    }
  }
}

/** Call this once fetch is on the clock. */
export function controlEventSources() {
  if (!scope.EventSource) return;
  /** @type {WeakMap<object, Source>} */
  const sources = new WeakMap();
  const [request, { close }] = [scope.fetch, EventSource.prototype];
  wrapClass("EventSource", (make, args) => {
    // The browser's own would connect in a later task.
    const target = make(...args);
    close.call(target);
    const source = new Source(target, request);
    sources.set(target, source);
    schedule(() => source.run());
    return target;
  });
  wrapProperty(EventSource.prototype, "readyState", { get: (self, read) => sources.get(self)?.readyState ?? read() });
  wrapAfter(EventSource.prototype, "close", (_, self) => {
    const source = sources.get(self);
    if (!source) return;
    source.readyState = CLOSED;
    source.abort.abort();
  });
}

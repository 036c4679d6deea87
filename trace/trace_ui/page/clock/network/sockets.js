// The page's WebSocket is Trace's own object. A real one stands behind it only if the driver has no script for it.

import { beginWork } from "../clock.js";
import { bytesOf, connect, dataSignal } from "./connections.js";
import { inWindow, listen, native, scope, wrap, wrapClass, wrapProperty } from "../natives.js";

const [CONNECTING, OPEN, CLOSING, CLOSED] = [0, 1, 2, 3];
const TOKEN = /^[!#$%&'*+.^`|~\w-]+$/;
const RealSocket = scope.WebSocket;

/** @type {WeakMap<object, Socket>} */
const sockets = new WeakMap();

/** @param {string} given */
function absoluteUrl(given) {
  const url = URL.parse(given, inWindow ? document.baseURI : location.href);
  if (!url) throw new DOMException(`The URL '${given}' is invalid.`, "SyntaxError");
  return url;
}

class Socket {
  readyState = CONNECTING;
  protocol = "";
  extensions = "";
  binaryType = "blob";
  bufferedAmount = 0;
  /** @type {WebSocket | undefined} */
  real;
  /** @type {Record<string, Loose>} */
  handlers = Object.create(null);
  /** A Blob is read in the background, and nothing may overtake it. @type {Promise<void> | undefined} */
  reading;

  /** @param {EventTarget} target @param {string} url @param {string[]} protocols */
  constructor(target, url, protocols) {
    this.target = target;
    this.url = url;
    this.protocols = protocols;
    this.tell = connect({ url, protocols }, (signal) => this.hear(signal));
  }

  /** @param {Signal} signal */
  hear(signal) {
    /** @param {Event} event */
    const fire = (event) => native.dispatch.call(this.target, event);
    if (signal.kind === "dial") {
      if (this.readyState === CONNECTING) this.dial();
    } else if (signal.kind === "close") {
      const { code = 1006, text: reason = "", failed } = signal;
      this.readyState = CLOSED;
      if (failed) fire(new Event("error"));
      fire(new CloseEvent("close", { code, reason, wasClean: code !== 1006 }));
    } else if (signal.kind === "open" && this.readyState === CONNECTING) {
      Object.assign(this, { readyState: OPEN, protocol: signal.text ?? "", extensions: this.real?.extensions ?? "" });
      fire(new Event("open"));
    } else if (signal.kind === "data" && this.readyState === OPEN) {
      const data = signal.text ?? (this.binaryType === "blob" ? new Blob([bytesOf(signal)]) : bytesOf(signal).buffer);
      fire(new MessageEvent("message", { data, origin: new URL(this.url).origin }));
    }
  }

  dial() {
    let failed = false;
    try {
      this.real = new RealSocket(this.url, this.protocols);
    } catch {
      return this.tell("server", { kind: "close", failed: true });
    }
    const real = /** @type {WebSocket} */ (this.real);
    real.binaryType = "arraybuffer";
    listen(real, "open", () => this.tell("server", { kind: "open", text: real.protocol }));
    listen(real, "message", ({ data }) => this.tell("server", dataSignal(data)));
    listen(real, "error", () => (failed = true));
    listen(real, "close", ({ code, reason }) => this.tell("server", { kind: "close", code, text: reason, failed }));
  }

  /** @param {Loose} given */
  send(given) {
    const data = given instanceof Blob || given instanceof ArrayBuffer || ArrayBuffer.isView(given) ? given : `${given}`;
    if (this.readyState === CONNECTING) throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
    if (this.readyState !== OPEN) return void (this.bufferedAmount += new Blob([/** @type {Loose} */ (data)]).size);
    this.inTurn(data instanceof Blob ? data.arrayBuffer().then(dataSignal) : dataSignal(data));
    if (this.real?.readyState === OPEN) this.real.send(/** @type {Loose} */ (data));
  }

  /** @param {Loose} givenCode @param {Loose} givenReason */
  close(givenCode, givenReason) {
    const code = givenCode === undefined ? undefined : Math.round(Number(givenCode)) || 0;
    const reason = givenReason === undefined ? "" : `${givenReason}`;
    if (code !== undefined && code !== 1000 && (code < 3000 || code > 4999)) {
      throw new DOMException(`The close code must be either 1000, or between 3000 and 4999. ${code} is neither.`, "InvalidAccessError");
    }
    if (bytesOf({ kind: "data", text: reason }).length > 123) {
      throw new DOMException("The close reason must not be greater than 123 UTF-8 bytes.", "SyntaxError");
    }
    if (this.readyState >= CLOSING) return;
    const failed = this.readyState === CONNECTING;
    this.readyState = CLOSING;
    this.inTurn(failed ? { kind: "close", failed } : { kind: "close", code: code ?? (reason ? 1000 : 1005), text: reason });
    this.real?.close(code, givenReason === undefined ? undefined : reason);
  }

  /** @param {Signal | Promise<Signal>} signal */
  inTurn(signal) {
    if (!this.reading && !("then" in signal)) return this.tell("page", signal);
    const done = beginWork("a Blob for a WebSocket");
    const reading = (this.reading = (async () => {
      await this.reading;
      this.tell("page", await signal);
    })().finally(() => {
      if (this.reading === reading) this.reading = undefined;
      done();
    }));
  }

  /** @param {string} type @param {unknown} handler */
  setHandler(type, handler) {
    if (!(type in this.handlers)) this.target.addEventListener(type, (event) => this.handlers[type]?.call?.(this.target, event));
    this.handlers[type] = Object(handler) === handler ? handler : null;
  }
}

export function controlSockets() {
  const prototype = RealSocket.prototype;
  wrapClass("WebSocket", (_, [given, offered = []], subclass) => {
    const url = absoluteUrl(`${given}`);
    const protocols = (Object(offered) === offered && offered[Symbol.iterator] ? [...offered] : [offered]).map((one) => `${one}`);
    url.protocol = url.protocol.replace("http", "ws");
    if (!/^wss?:$/.test(url.protocol) || url.href.includes("#") || !protocols.every((one, at) => TOKEN.test(one) && protocols.indexOf(one) === at)) {
      // The browser refuses these in its own words.
      return new RealSocket(given, protocols);
    }
    const target = Reflect.construct(EventTarget, [], subclass);
    sockets.set(target, new Socket(target, url.href, protocols));
    return target;
  });
  for (const key of /** @type {const} */ (["url", "readyState", "protocol", "extensions", "bufferedAmount"])) {
    wrapProperty(prototype, key, { get: (self, read) => sockets.get(self)?.[key] ?? read() });
  }
  /** @param {string} key @param {(socket: Socket) => unknown} get @param {(socket: Socket, value: Loose) => unknown} set */
  const settable = (key, get, set) =>
    wrapProperty(prototype, key, {
      get: (self, read) => (sockets.has(self) ? get(/** @type {Socket} */ (sockets.get(self))) : read()),
      set: (self, value, write) => (sockets.has(self) ? set(/** @type {Socket} */ (sockets.get(self)), value) : write(value)),
    });
  settable("binaryType", (socket) => socket.binaryType, (socket, type) => /^(blob|arraybuffer)$/.test(type) && (socket.binaryType = `${type}`));
  for (const type of ["open", "message", "error", "close"]) {
    settable(`on${type}`, (socket) => socket.handlers[type] ?? null, (socket, handler) => socket.setHandler(type, handler));
  }
  for (const key of /** @type {const} */ (["send", "close"])) {
    wrap(prototype, key, (original, self, args) => (sockets.has(self) ? sockets.get(self)?.[key](args[0], args[1]) : original.apply(self, args)));
  }
}

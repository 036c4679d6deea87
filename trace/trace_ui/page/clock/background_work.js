// What the browser does on other threads takes no virtual time: the clock stands until it is done.

import { beginWork, clock, schedule } from "./clock.js";
import { emit, listen, native, scope, unheld, wrap, wrapClass, wrapProperty } from "./natives.js";

const BODY_READERS = "arrayBuffer blob bytes formData json text";

/** For each class or namespace, the methods whose promise settles without the page's or the network's help. */
const PROMISED_WORK = {
  Blob: "arrayBuffer bytes text",
  Cache: "delete keys match matchAll put",
  CacheStorage: "delete has keys match open",
  Clipboard: "read readText write writeText",
  CookieStore: "delete get getAll set",
  BaseAudioContext: "decodeAudioData",
  IDBFactory: "databases",
  ImageDecoder: "decode",
  MediaDevices: "enumerateDevices",
  NavigatorUAData: "getHighEntropyValues",
  OffscreenCanvas: "convertToBlob",
  Permissions: "query",
  Request: BODY_READERS,
  Response: BODY_READERS,
  ServiceWorkerContainer: "getRegistration getRegistrations",
  StorageManager: "estimate getDirectory persist persisted",
  SubtleCrypto:
    "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey",
  WebAssembly: "compile instantiate",
};

// A socket's answer cannot be told from its other traffic, so Trace waits this long for one after each send.
const SOCKET_REPLY_MS = 150;

/** @param {Loose} owner @param {string} key @param {string} label */
function awaitPromised(owner, key, label) {
  wrap(owner, key, (original, self, args) => original.apply(self, args).finally(beginWork(label)));
}

/** @param {Loose} owner @param {string} key @param {string} endEvents @param {string} label */
function awaitEvents(owner, key, endEvents, label) {
  wrap(owner, key, (original, self, args) => {
    const result = original.apply(self, args);
    listen(result ?? self, endEvents, beginWork(label));
    return result;
  });
}

/** The driver holds the requests themselves. It needs to know their exact time and their cause. */
function watchRequests() {
  wrap(scope, "fetch", (original, _, args) => {
    const cause = clock.cause;
    clock.interrupted = true;
    return original.apply(scope, args).then((/** @type {Response} */ response) => {
      clock.cause = cause;
      // A body that nobody reads never finishes loading, and the driver would wait for it.
      response.clone().body?.pipeTo(new WritableStream()).catch(() => {});
      return response;
    });
  });
  /** @type {WeakSet<XMLHttpRequest>} */
  const blocking = new WeakSet();
  wrap(XMLHttpRequest.prototype, "open", (original, request, args) => {
    if (args.length > 2 && !args[2]) blocking.add(request);
    else blocking.delete(request);
    original.apply(request, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (original, request, args) => {
    const cause = clock.cause;
    if (blocking.has(request)) emit({ blocking: true });
    else listen(request, "readystatechange", () => (clock.cause = cause));
    clock.interrupted = true;
    original.apply(request, args);
  });
  holdRequestTimeouts();
}

/** The browser counts an XHR's timeout in real time, during which the driver may be holding the answer. */
function holdRequestTimeouts() {
  /** @type {WeakMap<XMLHttpRequest, number>} */
  const timeouts = new WeakMap();
  /** @type {WeakSet<XMLHttpRequest>} */
  const expired = new WeakSet();
  wrapProperty(XMLHttpRequest.prototype, "timeout", {
    get: (request) => timeouts.get(request) ?? 0,
    set: (request, ms) => void timeouts.set(request, Number(ms)),
  });
  wrapClass("XMLHttpRequest", (make, args) => {
    const request = make(...args);
    listen(request, "loadstart", () => {
      if (!request.timeout) return;
      const task = schedule(() => (expired.add(request), request.abort()), request.timeout);
      listen(request, "loadend", () => clock.queue.remove(task));
    });
    listen(request, "abort", (event) => {
      if (!expired.delete(request)) return;
      event.stopImmediatePropagation();
      native.dispatch.call(request, new ProgressEvent("timeout"));
    });
    return request;
  });
}

function watchSockets() {
  wrapClass("WebSocket", (make, args) => {
    const socket = make(...args);
    listen(socket, "open close", beginWork("a WebSocket handshake"));
    listen(socket, "message", () => {
      // Vite's socket says hello, and then only speaks when a file changes.
      if (socket.protocol !== "vite-hmr") unheld(`WebSocket messages from ${socket.url.split("?")[0]}`);
      clock.stirred = true;
    });
    return socket;
  });
  /** @type {WeakSet<WebSocket>} */
  const silent = new WeakSet();
  wrap(WebSocket.prototype, "send", (original, socket, args) => {
    original.apply(socket, args);
    if (silent.has(socket) || socket.protocol === "vite-hmr") return;
    const done = beginWork("a WebSocket reply");
    const timeout = native.setTimeout(() => (silent.add(socket), done()), SOCKET_REPLY_MS);
    listen(socket, "message", () => (native.clearTimeout(timeout), silent.delete(socket), done()));
  });
}

export function holdWork() {
  for (const [owner, keys] of Object.entries(PROMISED_WORK)) {
    for (const key of keys.split(" ")) awaitPromised(scope[owner]?.prototype ?? scope[owner], key, `${owner}.${key}`);
  }
  awaitPromised(scope, "createImageBitmap", "createImageBitmap");
  for (const key of ["compileStreaming", "instantiateStreaming"]) {
    // The clock can only wait for these once the driver has let their download through.
    wrap(WebAssembly, key, async (original, self, [source, ...rest]) =>
      original.call(self, await source, ...rest).finally(beginWork(`WebAssembly.${key}`)),
    );
  }
  for (const key of ["open", "deleteDatabase"]) awaitEvents(IDBFactory.prototype, key, "success error blocked", "IndexedDB");
  awaitEvents(IDBDatabase.prototype, "transaction", "complete abort", "an IndexedDB transaction");
  for (const key of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    awaitEvents(FileReader.prototype, key, "loadend", "FileReader");
  }
  watchRequests();
  watchSockets();
}

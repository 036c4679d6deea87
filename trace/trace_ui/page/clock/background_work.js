// What the browser does on other threads takes no virtual time: the clock stands until it is done.

import { beginWork, clock } from "./clock.js";
import { listen, native, reportEscape, scope, wrap, wrapAfter, wrapClass } from "./natives.js";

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

/** @param {Promise<unknown>} promise @param {string} label */
async function asWork(promise, label) {
  const done = beginWork(label);
  try {
    return await promise;
  } finally {
    done();
  }
}

/** @param {Loose} owner @param {string} key @param {string} label */
function awaitPromised(owner, key, label) {
  wrapAfter(owner, key, (promise) => asWork(promise, label));
}

/** @param {Loose} owner @param {string} key @param {string} endEvents @param {string} label */
function awaitEvents(owner, key, endEvents, label) {
  wrapAfter(owner, key, (result, self) => listen(result ?? self, endEvents, beginWork(label)));
}

function watchSockets() {
  wrapClass("WebSocket", (make, args) => {
    const socket = make(...args);
    listen(socket, "open close", beginWork("a WebSocket handshake"));
    listen(socket, "message", () => {
      // Vite's socket says hello, and then only speaks when a file changes.
      if (socket.protocol !== "vite-hmr") reportEscape(`WebSocket messages from ${socket.url.split("?")[0]}`);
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

export function awaitBackgroundWork() {
  for (const [owner, keys] of Object.entries(PROMISED_WORK)) {
    for (const key of keys.split(" ")) awaitPromised(scope[owner]?.prototype ?? scope[owner], key, `${owner}.${key}`);
  }
  awaitPromised(scope, "createImageBitmap", "createImageBitmap");
  for (const key of ["compileStreaming", "instantiateStreaming"]) {
    // The clock can only wait for these once the driver has let their download through.
    wrap(WebAssembly, key, async (original, self, [source, ...rest]) =>
      asWork(original.call(self, await source, ...rest), `WebAssembly.${key}`),
    );
  }
  for (const key of ["open", "deleteDatabase"]) awaitEvents(IDBFactory.prototype, key, "success error blocked", "IndexedDB");
  awaitEvents(IDBDatabase.prototype, "transaction", "complete abort", "an IndexedDB transaction");
  for (const key of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    awaitEvents(FileReader.prototype, key, "loadend", "FileReader");
  }
  watchSockets();
}

// What the browser does on other threads takes no virtual time: the clock stands until it is done.

import { beginWork } from "./clock.js";
import { listen, scope, wrap, wrapAfter } from "./natives.js";

export const BODY_READERS = "arrayBuffer blob bytes formData json text";

/** For each class or namespace, the methods whose promise settles without the page's or the network's help. */
const PROMISED_WORK = {
  Blob: "arrayBuffer bytes text",
  Cache: "delete keys match matchAll put",
  CacheStorage: "delete has keys match open",
  Clipboard: "read readText write writeText",
  CookieStore: "delete get getAll set",
  BaseAudioContext: "decodeAudioData",
  FileSystemDirectoryHandle: "getDirectoryHandle getFileHandle removeEntry resolve",
  FileSystemFileHandle: "createSyncAccessHandle createWritable getFile",
  FileSystemWritableFileStream: "seek truncate write",
  IDBFactory: "databases",
  ImageDecoder: "decode",
  MediaDevices: "enumerateDevices",
  NavigatorUAData: "getHighEntropyValues",
  OffscreenCanvas: "convertToBlob",
  Permissions: "query",
  PushManager: "getSubscription permissionState",
  Request: BODY_READERS,
  Response: BODY_READERS,
  ServiceWorkerContainer: "getRegistration getRegistrations",
  ServiceWorkerRegistration: "getNotifications",
  StorageManager: "estimate getDirectory persist persisted",
  SubtleCrypto:
    "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey",
  WebAssembly: "compile instantiate",
};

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

export function awaitBackgroundWork() {
  for (const [owner, keys] of Object.entries(PROMISED_WORK)) {
    for (const key of keys.split(" ")) awaitPromised(scope[owner]?.prototype ?? scope[owner], key, `${owner}.${key}`);
  }
  wrapAfter(WritableStream.prototype, "close", (promise, stream) =>
    "truncate" in stream ? asWork(promise, "saving a file") : promise,
  );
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
}

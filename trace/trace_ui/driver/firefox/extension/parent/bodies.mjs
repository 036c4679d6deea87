// What requests carry, and what servers answer.

import { implementing } from "../xpcom.mjs";
import { onEnd } from "./replay.mjs";

const MAX_SENT_BYTES = 10_000_000;
const MAX_KEPT_BYTES = 200_000_000;
const SEGMENT_BYTES = 1 << 14;

/** By the request's id, oldest first. */
const kept = new Map();
onEnd.push(() => kept.clear());

/** As a string with one character for each byte. */
function readBytes(stream, count) {
  const input = Cc["@mozilla.org/binaryinputstream;1"].createInstance(Ci.nsIBinaryInputStream);
  input.setInputStream(stream);
  return input.readBytes(count);
}

/** As text. Null if there is none, or if it can only be read by sending it. */
export function sentBody(channel) {
  const stream = channel instanceof Ci.nsIUploadChannel && channel.uploadStream;
  if (!(stream instanceof Ci.nsISeekableStream)) return null;
  try {
    const bytes = readBytes(stream, Math.min(stream.available(), MAX_SENT_BYTES));
    return new TextDecoder().decode(Uint8Array.from(bytes, (character) => character.charCodeAt(0))) || null;
  } catch {
    return null;
  } finally {
    stream.seek(Ci.nsISeekableStream.NS_SEEK_SET, 0);
  }
}

export function keepBody(id, channel) {
  if (!(channel instanceof Ci.nsITraceableChannel)) return;
  let total = [...kept.values()].reduce((sum, { storage }) => sum + storage.length, 0);
  for (const [oldest, { storage }] of kept) {
    if (total < MAX_KEPT_BYTES) break;
    total -= storage.length;
    kept.delete(oldest);
  }
  const storage = Cc["@mozilla.org/storagestream;1"].createInstance(Ci.nsIStorageStream);
  storage.init(SEGMENT_BYTES, MAX_KEPT_BYTES);
  const tee = Cc["@mozilla.org/network/stream-listener-tee;1"].createInstance(Ci.nsIStreamListenerTee);
  tee.init(channel.setNewListener(tee), storage.getOutputStream(0));
  kept.set(id, { storage, channel });
}

/** This process passes a body on as it came, perhaps compressed. */
export function keptBody(id) {
  const { storage, channel } = kept.get(id) ?? {};
  if (!storage?.length) return "";
  return new Promise((resolve) => {
    const parts = [];
    let listener = implementing(["nsIStreamListener", "nsIRequestObserver"], {
      onStartRequest() {},
      onDataAvailable: (_request, stream, _offset, count) => void parts.push(readBytes(stream, count)),
      onStopRequest: () => resolve(parts.join("")),
    });
    const converters = Cc["@mozilla.org/streamConverters;1"].getService(Ci.nsIStreamConverterService);
    channel.visitResponseHeaders((name, value) => {
      const encodings = name.toLowerCase() === "content-encoding" ? value.toLowerCase().match(/gzip|deflate|br|zstd/g) : null;
      for (const encoding of encodings ?? []) listener = converters.asyncConvertData(encoding, "uncompressed", listener, null);
    });
    const pump = Cc["@mozilla.org/network/input-stream-pump;1"].createInstance(Ci.nsIInputStreamPump);
    pump.init(storage.newInputStream(0), 0, 0, true);
    pump.asyncRead(listener);
  });
}

// The socket to Trace: JSON messages, each ended by a zero byte.

const CHUNK_BYTES = 1 << 20;
const transport = Cc["@mozilla.org/network/socket-transport-service;1"]
  .getService(Ci.nsISocketTransportService)
  .createTransport([], "127.0.0.1", Number(Services.env.get("TRACE_LINK_PORT")), null, null);
const output = Cc["@mozilla.org/binaryoutputstream;1"].createInstance(Ci.nsIBinaryOutputStream);
output.setOutputStream(transport.openOutputStream(Ci.nsITransport.OPEN_BLOCKING, CHUNK_BYTES / 16, 64));
const encoder = new TextEncoder();

export function sendText(text) {
  output.writeByteArray(encoder.encode(`${text}\0`));
}

export function tell(method, params) {
  sendText(JSON.stringify({ method, params }));
}

/** Firefox ends with the socket, so also if Trace is killed. */
export function listen(onMessage) {
  const stream = transport.openInputStream(0, CHUNK_BYTES / 16, 64).QueryInterface(Ci.nsIAsyncInputStream);
  const input = Cc["@mozilla.org/binaryinputstream;1"].createInstance(Ci.nsIBinaryInputStream);
  input.setInputStream(stream);
  const decoder = new TextDecoder();
  let partial = "";
  const read = () => {
    let bytes;
    try {
      bytes = new ArrayBuffer(stream.available());
      input.readArrayBuffer(bytes.byteLength, bytes);
    } catch {
      Services.startup.quit(Ci.nsIAppStartup.eForceQuit);
      return;
    }
    stream.asyncWait(read, 0, 0, Services.tm.mainThread);
    const texts = decoder.decode(bytes, { stream: true }).split("\0");
    texts[0] = partial + texts[0];
    partial = texts.pop();
    for (const text of texts) onMessage(JSON.parse(text));
  };
  sendText(Services.env.get("TRACE_LINK_KEY"));
  stream.asyncWait(read, 0, 0, Services.tm.mainThread);
}

// Trace's extension module of WebDriver BiDi: commands and events whose names begin with "trace:". They share the
// session's socket, so they keep their order among its own.

import { WebDriverBiDiConnection } from "chrome://remote/content/webdriver-bidi/WebDriverBiDiConnection.sys.mjs";

const PREFIX = "trace:";
let connection;

export function send(message) {
  connection.send(message.method ? { type: "event", ...message, method: PREFIX + message.method } : message);
}

export function tell(method, params) {
  send({ method, params });
}

export function listen(onCommand) {
  const { onPacket } = WebDriverBiDiConnection.prototype;
  WebDriverBiDiConnection.prototype.onPacket = function (packet) {
    if (!this.session || !packet.method?.startsWith(PREFIX)) return onPacket.call(this, packet);
    connection = this;
    return onCommand({ ...packet, method: packet.method.slice(PREFIX.length) });
  };
}

// Every HTTP request passes through this process. The replay's wait for Trace, and all others are refused.
// BiDi's intercept can't tell when the page made a request or has had its end, or that a service worker will take it.

import { observe, requestId } from "../xpcom.mjs";
import { keepBody, keptBody, sentBody } from "./bodies.mjs";
import { tell } from "./link.mjs";
import { onEnd, replay } from "./replay.mjs";

const POLICY = Ci.nsIContentPolicy;
const KINDS = {
  [POLICY.TYPE_DOCUMENT]: "Document",
  [POLICY.TYPE_SUBDOCUMENT]: "Document",
  [POLICY.TYPE_STYLESHEET]: "Stylesheet",
  [POLICY.TYPE_SCRIPT]: "Script",
  [POLICY.TYPE_IMAGE]: "Image",
  [POLICY.TYPE_IMAGESET]: "Image",
  [POLICY.TYPE_FONT]: "Font",
  [POLICY.TYPE_MEDIA]: "Media",
  [POLICY.TYPE_FETCH]: "Fetch",
  [POLICY.TYPE_XMLHTTPREQUEST]: "XHR",
  [POLICY.TYPE_BEACON]: "Ping",
  [POLICY.TYPE_PING]: "Ping",
};
const PRELOAD_HEADER = "Service-Worker-Navigation-Preload";
const INNER_KINDS = { [POLICY.TYPE_INTERNAL_TRACK]: "TextTrack", [POLICY.TYPE_INTERNAL_EVENTSOURCE]: "EventSource" };

/** By id, the latest channel of each request that has not ended. */
const open = new Map();
/** The ids of those that are suspended, and of those that will be at their response. */
const paused = new Set();
const pausingAtResponse = new Set();

function headersOf(visit) {
  const headers = Object.create(null);
  visit({ visitHeader: (name, value) => void (headers[name] = name in headers ? `${headers[name]}\n${value}` : value) });
  return headers;
}

function kindOf({ requestMethod, loadInfo }, headers) {
  if (requestMethod === "OPTIONS" && "Access-Control-Request-Method" in headers) return "Preflight";
  if (PRELOAD_HEADER in headers) return "Fetch";
  return INNER_KINDS[loadInfo.internalContentPolicyType] ?? KINDS[loadInfo.externalContentPolicyType] ?? "Other";
}

/** A service worker gets it before the network does. If that worker passes, it comes here again. */
function goesToWorker(channel) {
  if (channel.loadFlags & Ci.nsIChannel.LOAD_BYPASS_SERVICE_WORKER) return false;
  try {
    return channel.notificationCallbacks.getInterface(Ci.nsINetworkInterceptController).shouldPrepareForIntercept(channel.URI, channel);
  } catch {
    return false;
  }
}

/** A page's own workers name its window. */
const isOfServiceWorker = (loadInfo) => !loadInfo.associatedBrowsingContextID;

/** The name that a link with `download` gives its file, or null for any other request. */
function savedAs(channel) {
  try {
    if (channel.contentDisposition !== Ci.nsIChannel.DISPOSITION_ATTACHMENT) return null;
  } catch {
    return null;
  }
  try {
    return channel.contentDispositionFilename;
  } catch {
    return channel.URI.filePath.split("/").at(-1);
  }
}

function pause(id, channel) {
  channel.suspend();
  paused.add(id);
}

function onRequest(channel) {
  const { loadInfo } = channel.QueryInterface(Ci.nsIHttpChannel);
  if (!replay.id || loadInfo.originAttributes.userContextId !== replay.id) return channel.cancel(Cr.NS_ERROR_ABORT);
  // The page's script has asked Trace before it opened the socket.
  if (loadInfo.externalContentPolicyType === POLICY.TYPE_WEBSOCKET) return;
  const id = requestId(channel);
  const headers = headersOf(channel.visitRequestHeaders);
  const kind = kindOf(channel, headers);
  const context = kind === "Document" ? loadInfo.targetBrowsingContext : loadInfo.browsingContext;
  const waits = !goesToWorker(channel);
  open.set(id, channel);
  if (waits) pause(id, channel);
  tell("request", {
    ...{ id, kind, method: channel.requestMethod, url: channel.URI.specIgnoringRef, waits },
    ...{ headers, body: sentBody(channel), destination: loadInfo.fetchDestination },
    ...{ savedAs: savedAs(channel), byServiceWorker: PRELOAD_HEADER in headers || (!context && isOfServiceWorker(loadInfo)) },
    ...{ window: context?.browserId ?? 0, frame: context?.parent ? context.id : 0 },
  });
}

function onResponse(channel, fromServer) {
  const id = requestId(channel.QueryInterface(Ci.nsIHttpChannel));
  if (!open.has(id)) return;
  open.set(id, channel);
  const headers = headersOf(fromServer ? channel.visitOriginalResponseHeaders : channel.visitResponseHeaders);
  const waits = pausingAtResponse.delete(id);
  if (waits) pause(id, channel);
  if (replay.keepsBodies || channel.loadInfo.fetchDestination === "image") keepBody(id, channel);
  tell("response", { id, status: channel.responseStatus, statusText: channel.responseStatusText, headers, fromServer, waits });
}

function end(id, status) {
  if (open.delete(id)) tell("requestEnded", { id, error: status ? ChromeUtils.getXPCOMErrorName(status) : null });
}

function onStop(channel) {
  const id = requestId(channel.QueryInterface(Ci.nsIHttpChannel));
  if (open.get(id) === channel && channel.status !== Cr.NS_BINDING_REDIRECTED) end(id, channel.status);
}

/** A request that the page calls off while it is suspended would not end until it is resumed. */
export function dropCancelled() {
  for (const id of paused) {
    const channel = open.get(id);
    if (channel && !channel.status) continue;
    paused.delete(id);
    channel?.resume();
    tell("requestDropped", { id });
  }
}

function override(channel, { status, statusText, headers, body }) {
  const response = Cc["@mozilla.org/network/replaced-http-response;1"].createInstance(Ci.nsIReplacedHttpResponse);
  Object.assign(response, { responseStatus: status, responseStatusText: statusText, responseBody: atob(body) });
  for (const [name, value] of headers) response.setResponseHeader(name, value, true);
  channel.QueryInterface(Ci.nsIHttpChannelInternal).setResponseOverride(response);
}

export const networkCommands = {
  release({ id, answer, failure, headers = {}, pauseAtResponse }) {
    if (!paused.delete(id)) return;
    const channel = open.get(id);
    try {
      if (failure) channel.cancel(Cr[failure]);
      if (answer) override(channel, answer);
      if (pauseAtResponse) pausingAtResponse.add(id);
      for (const [name, value] of Object.entries(headers)) channel.setRequestHeader(name, value, false);
    } catch (error) {
      // It must not reach the server in place of an answer that Firefox refuses.
      channel.cancel(Cr.NS_ERROR_FAILURE);
      throw error;
    } finally {
      channel.resume();
    }
  },
  keepBodies: () => void (replay.keepsBodies = true),
  body: async ({ id }) => ({ body: btoa(await keptBody(id)) }),
};

observe("http-on-modify-request", onRequest);
observe("http-on-examine-response", (channel) => onResponse(channel, true));
for (const topic of ["http-on-examine-cached-response", "http-on-examine-merged-response", "service-worker-synthesized-response"]) {
  observe(topic, (channel) => onResponse(channel, false));
}
observe("http-on-stop-request", onStop);

onEnd.push(() => {
  for (const [id, channel] of open) {
    channel.cancel(Cr.NS_BINDING_ABORTED);
    if (paused.has(id)) channel.resume();
  }
  for (const all of [open, paused, pausingAtResponse]) all.clear();
});

// Firefox parses and decodes on other threads. Trace must not step a page that is in the middle of that.

import { setTimeout } from "resource://gre/modules/Timer.sys.mjs";
import { observe, requestId } from "../xpcom.mjs";
import { isOurs, tell } from "./link.mjs";

// A document that a script has opened and not closed loads for ever.
const LOAD_LIMIT_MS = 3000;
const DECODE_LIMIT_MS = 500;
const BLANK_OR_ERROR = /^about:(?!srcdoc)/;
const POLICY = Ci.nsIContentPolicy;
const NOT_AWAITED = [POLICY.TYPE_FETCH, POLICY.TYPE_XMLHTTPREQUEST, POLICY.TYPE_BEACON, POLICY.TYPE_PING];

/** By id, the channels that this process has opened, until the page has had their end. */
const open = new Map();
const givenUp = new WeakSet();

/** False if the time was up first. */
async function poll(condition, limitMs) {
  const deadline = ChromeUtils.now() + limitMs;
  while (!condition()) {
    if (ChromeUtils.now() > deadline) return false;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  return true;
}

/** Whether a frame waits for its next document. That of one that has come is an HTTP channel. */
function isNavigating({ docShell }) {
  const requests = [...(docShell?.QueryInterface(Ci.nsIDocumentLoader).loadGroup.requests ?? [])];
  return requests.some((one) => one instanceof Ci.nsIIdentChannel && !(one instanceof Ci.nsIHttpChannel) && one.URI.scheme.startsWith("http"));
}

function isLoadingByItself(top) {
  const contexts = top.getAllBrowsingContextsInSubtree();
  const unfinished = contexts.map(({ window }) => window?.document).filter((one) => one && one.readyState !== "complete" && !givenUp.has(one) && !BLANK_OR_ERROR.test(one.documentURI));
  if (!unfinished.length || contexts.some(isNavigating)) return null;
  const awaited = ({ loadInfo, status }) => !status && loadInfo.browsingContext?.top === top && !NOT_AWAITED.includes(loadInfo.externalContentPolicyType);
  return [...open.values()].some(awaited) ? null : unfinished;
}

/** A promise, if the window has yet to load and waits for no request. It settles when either changes. */
export function whenLoaded(window) {
  const top = window.browsingContext?.top;
  if (!top || !isLoadingByItself(top)) return null;
  return poll(() => !isLoadingByItself(top), LOAD_LIMIT_MS).then((done) => done || isLoadingByItself(top)?.forEach((one) => givenUp.add(one)));
}

observe("http-on-opening-request", (channel) => {
  const { loadInfo } = channel.QueryInterface(Ci.nsIHttpChannel);
  if (!isOurs(loadInfo.originAttributes) || loadInfo.externalContentPolicyType === POLICY.TYPE_WEBSOCKET) return;
  const id = requestId(channel);
  open.set(id, channel);
  tell("requestOpened", { id });
});

// An image in a data: address may be animated too.
observe("data-channel-opened", (channel) => {
  const { loadInfo, URI } = channel.QueryInterface(Ci.nsIChannel);
  if (isOurs(loadInfo.originAttributes) && loadInfo.fetchDestination === "image") tell("imageInAddress", { url: URI.spec });
});

const isFont = ({ loadInfo }) => loadInfo.externalContentPolicyType === POLICY.TYPE_FONT;

/** More fonts are loading than wait for the network. */
function isCheckingFont(arrived) {
  const { loadingDocument } = arrived.loadInfo;
  const others = [...open.values()].filter((one) => one !== arrived && isFont(one) && one.loadInfo.loadingDocument === loadingDocument);
  return [...(loadingDocument?.fonts ?? [])].filter(({ status }) => status === "loading").length > others.length;
}

async function stopped(channel) {
  const id = channel instanceof Ci.nsIHttpChannel && requestId(channel);
  if (!open.has(id)) return;
  const node = channel.loadInfo.loadingContext;
  if (!channel.status && node?.localName === "img") await poll(() => node.complete, DECODE_LIMIT_MS);
  if (isFont(channel)) await poll(() => !isCheckingFont(channel), DECODE_LIMIT_MS);
  open.delete(id);
  tell("requestTaken", { id });
}

observe("http-on-stop-request", stopped);
observe("http-on-failed-opening-request", stopped);

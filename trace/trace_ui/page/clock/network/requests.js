// fetch and XMLHttpRequest. The driver times the answers, and needs to know each request's exact time and its cause.

import { beginWork, clock, schedule } from "../clock.js";
import { receive } from "./connections.js";
import { controlEventSources } from "./event_sources.js";
import { emit, listen, scope, wrap, wrapAfter, wrapProperty } from "../natives.js";
import { controlSockets } from "./sockets.js";
import { controlStreams, followBody } from "./streams.js";

// WebKit changes only a timeout that is already running.
const NEVER_MS = 2 ** 31 - 1;

function watchFetches() {
  wrapAfter(scope, "fetch", async (answer, _, [resource, options]) => {
    const cause = clock.cause;
    clock.interrupted = true;
    const response = await answer;
    clock.cause = cause;
    await followBody(response, options?.signal ?? resource?.signal);
    clock.cause = cause;
    return response;
  });
}

/** The browser counts a timeout in real time, so it is told of one only when that has run out on the clock. */
function controlXhrs() {
  /** @type {WeakMap<XMLHttpRequest, {timeoutMs: number, blocking?: boolean, sentAt?: number, expiry?: Task}>} */
  const states = new WeakMap();
  /** @param {XMLHttpRequest} request */
  const stateOf = (request) => states.get(request) ?? /** @type {never} */ (states.set(request, { timeoutMs: 0 }).get(request));
  /** @param {XMLHttpRequest} request */
  const armTimeout = (request) => {
    const state = stateOf(request);
    clock.queue.remove(state.expiry);
    if (!state.timeoutMs || state.sentAt === undefined) return;
    const expire = () => {
      if (request.readyState === request.UNSENT || request.readyState === request.DONE) return;
      const done = beginWork("an XMLHttpRequest's timeout");
      listen(request, "loadend loadstart", done);
      realTimeout.set(request, 1);
    };
    state.expiry = schedule(expire, state.sentAt + state.timeoutMs - clock.now);
  };
  const requests = XMLHttpRequest.prototype;
  const realTimeout = wrapProperty(requests, "timeout", {
    get: (request) => stateOf(request).timeoutMs,
    set: (request, ms, write) => {
      // A window's blocking request may have none.
      write(stateOf(request).sentAt === undefined ? 0 : NEVER_MS);
      stateOf(request).timeoutMs = ms >>> 0;
      armTimeout(request);
    },
  });
  wrap(requests, "open", (original, request, args) => {
    const state = Object.assign(stateOf(request), { blocking: args.length > 2 && !args[2], sentAt: undefined });
    armTimeout(request);
    const realMs = state.blocking ? state.timeoutMs : 0;
    if (realTimeout.get(request) !== realMs) realTimeout.set(request, realMs);
    Reflect.apply(original, request, args);
  });
  wrap(requests, "send", (original, request, args) => {
    const [state, cause] = [stateOf(request), clock.cause];
    clock.interrupted = true;
    if (state.blocking) {
      emit({ blocking: true });
    } else if (request.readyState === request.OPENED && state.sentAt === undefined) {
      state.sentAt = clock.now;
      realTimeout.set(request, NEVER_MS);
      armTimeout(request);
      listen(request, "readystatechange", () => {
        clock.cause = cause;
        if (request.readyState === request.DONE) clock.queue.remove(state.expiry);
      });
    }
    Reflect.apply(original, request, args);
  });
}

export function controlRequests() {
  watchFetches();
  if (scope.XMLHttpRequest) controlXhrs();
  controlStreams();
  controlEventSources();
  controlSockets();
  scope.__trace.receive = receive;
}

// Inside a service worker: its life cycle, its messages and its fetch events.

import { beginWork, clock, runTasks } from "../clock.js";
import { deliverMail, mail, sendCounted } from "../messages.js";
import { emit, listen, native, realDelay, scope, wrap, wrapAfter, wrapProperty } from "../natives.js";
import { receiveStreamsAsMessages } from "./handed_streams.js";
import { announce, asNews, roundTrips } from "./news.js";
import { OwnBody, watchOwnStreams } from "./own_bodies.js";

// A page that has not replied by then is on its way out.
const REPLY_LIMIT_MS = 2000;

const matchClients = scope.Clients?.prototype.matchAll;
/** What each event that the clock ends still waits for. @type {WeakMap<Event, Promise<unknown>[]>} */
const extensions = new WeakMap();
let openEvents = 0;
/** When each of its open requests began. @type {number[]} */
const fetching = [];
let skipsWaiting = false;
/** The driver's calls and `hurry` take turns. @type {Promise<unknown>} */
let turn = Promise.resolve();

/** This worker. Firefox has no `self.serviceWorker`, and shows it in the registration once it is being installed. */
const serviceWorker = scope.ServiceWorkerGlobalScope && (scope.serviceWorker ?? foundOnInstall());

function foundOnInstall() {
  const own = Object.assign(new EventTarget(), { state: "parsed" });
  listen(scope, "install", ({ isTrusted }) => {
    if (!isTrusted) return;
    const { installing } = scope.registration;
    Object.defineProperty(own, "state", { get: () => installing.state });
    listen(installing, "statechange", () => native.dispatch.call(own, new Event("statechange")));
  });
  return own;
}

/** @param {() => unknown} job */
function inTurn(job) {
  return (turn = turn.then(job, job));
}

/** @param {Promise<unknown>} promise */
async function whileOpen(promise) {
  openEvents++;
  try {
    return await promise;
  } finally {
    // A successor may be waiting for that.
    if (!--openEvents && scope.registration.waiting) announce();
  }
}

const nextDelivery = () => new Promise((resolve) => mail.inbox.push(() => resolve(null)));

/** Resolves once all that the event waits for has settled, and rejects if any of it failed. @param {Event} event */
async function extended(event) {
  const promises = extensions.get(event) ?? [];
  for (let count = 0; count < promises.length; ) await Promise.allSettled(promises.slice(0, (count = promises.length)));
  extensions.delete(event);
  await Promise.all(promises);
}

/** Stop the clock until this worker has left these states. @param {string[]} states */
function leave(...states) {
  const left = new Promise((resolve) => {
    const check = () => states.includes(serviceWorker.state) || resolve(null);
    listen(serviceWorker, "statechange", check);
    check();
  });
  return asNews(left, "a step in a service worker's life");
}

/** Resolves when the browser has raised the event. @param {string} type */
const raised = (type) => new Promise((resolve) => (listen(scope, type, resolve), leaveOnRedundancy(resolve)));

/** @param {(value: null) => void} callback */
function leaveOnRedundancy(callback) {
  listen(serviceWorker, "statechange", () => serviceWorker.state === "redundant" && callback(null));
}

/** @type {Promise<unknown>} */
let activating;

/** @param {Function} waitUntil The browser's own. */
function controlLifeCycle(waitUntil) {
  activating = raised("activate");
  if (serviceWorker.state === "parsed") {
    const installing = asNews(raised("install"), "a service worker's start");
    roundTrips.add(() => installing);
  }
  listen(scope, "install activate", (event) => {
    if (!event.isTrusted) return;
    // It ends in a task of the clock's, so the next step begins while no document runs.
    extensions.set(event, []);
    const ended = nextDelivery().then(() => extended(event));
    const step = async () => {
      await (event.type === "install" ? leave("parsed", "installing") : leave("installed", "activating"));
      if (serviceWorker.state === "installed") emit({ waits: true });
    };
    waitUntil.call(event, ended.finally(() => void step()));
  });
  leaveOnRedundancy(() => emit({ redundant: true }));
  wrapAfter(scope, "skipWaiting", (promise) => {
    skipsWaiting = true;
    // Once it is installed, the promise is for its activation, which may take virtual time.
    return serviceWorker.state === "installed" ? void announce() : asNews(promise, "skipWaiting");
  });
}

/** @param {Function} waitUntil The browser's own. */
function controlClientMessages(waitUntil) {
  listen(scope, "message", (event) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    mail.balance--;
    const { data, origin, source, ports } = event;
    const copy = new scope.ExtendableMessageEvent("message", { data, origin, source, ports });
    extensions.set(copy, []);
    const handled = nextDelivery().then(() => (native.dispatch.call(scope, copy), extended(copy)));
    waitUntil.call(event, whileOpen(handled));
  });
  wrap(scope.Client.prototype, "postMessage", sendCounted);
  for (const key of ["claim", "get", "matchAll"]) wrapAfter(scope.Clients.prototype, key, (promise) => asNews(promise, `clients.${key}`));
}

/**
 * A page that waits for its next document, or in a blocking request, can't be stepped. So the worker goes on alone,
 * and its timers come early.
 * @param {() => boolean} done
 */
function hurry(done) {
  return inTurn(async () => {
    const began = native.now();
    while (!done() && native.now() < began + config.workLimitMs * 2) {
      deliverMail();
      clock.interrupted = false;
      await runTasks(clock.now);
      if (done() || clock.interrupted || mail.inbox.length) continue;
      const aheadMs = (clock.queue.nextDue ?? Infinity) - clock.now;
      const asking = mail.balance > 0 && native.now() < began + REPLY_LIMIT_MS;
      if (fetching.includes(clock.now) || asking || aheadMs === Infinity) await realDelay(1);
      else for (const task of clock.queue.tasks) task.due -= aheadMs;
    }
  });
}

/** driver/protocol.py says how the driver learns of each answer, and lets it go. */
function controlFetchEvents() {
  /** @type {Map<number, (how: {urgent: boolean, streams: boolean}) => void>} */
  const releases = new Map();
  let lastId = 0;
  /** @param {number} id @param {Request} request @param {unknown} given */
  const answer = async (id, request, given) => {
    let done = false;
    /** @type {Promise<{urgent: boolean, streams: boolean}>} */
    const released = new Promise((resolve) => releases.set(id, resolve));
    released.then(({ urgent }) => urgent && hurry(() => done));
    try {
      const response = await given;
      const body = OwnBody.of(response);
      if (!body) return response;
      // Only fetch reads a body in pieces, and only the driver can tell that from an XMLHttpRequest.
      if (request.destination) return await body.whole();
      emit({ answered: id });
      if (!(await released).streams) hurry(() => body.ended);
      else if (!body.ended) return body.inPieces();
      return await body.whole();
    } finally {
      done = true;
      emit({ answered: id });
      await released;
      releases.delete(id);
    }
  };
  wrap(scope.FetchEvent.prototype, "respondWith", (original, event, [response]) => {
    const id = ++lastId;
    /** @type {(answer: Promise<unknown>) => void} */
    let give = () => {};
    original.call(event, new Promise((resolve) => (give = resolve)));
    give(whileOpen(answer(id, event.request, response)));
    clock.cause = { action: clock.lastInput };
    emit({ took: id, method: event.request.method, url: event.request.url });
  });
  listen(scope, "__traceRelease", ({ detail }) => {
    if (detail.id) releases.get(detail.id)?.(detail);
    else hurry(() => serviceWorker.state !== "activating");
  });
  /** @param {Promise<unknown>} promise */
  const whileFetching = (promise) => {
    const { now } = clock;
    fetching.push(now);
    return promise.finally(() => fetching.splice(fetching.indexOf(now), 1));
  };
  wrapAfter(scope, "fetch", whileFetching);
  wrapProperty(scope.FetchEvent.prototype, "preloadResponse", { get: (_, read) => (whileFetching(read()).catch(() => {}), read()) });
  for (const key of ["enable", "disable", "getState", "setHeaderValue"]) {
    wrapAfter(scope.NavigationPreloadManager?.prototype, key, (promise) => promise.finally(beginWork("navigation preload")));
  }
}

export function controlServiceWorker() {
  const events = scope.ExtendableEvent.prototype;
  emit({ serves: true });
  controlLifeCycle(events.waitUntil);
  controlClientMessages(events.waitUntil);
  controlFetchEvents();
  watchOwnStreams();
  receiveStreamsAsMessages();
  wrap(events, "waitUntil", (original, event, [promise]) => {
    const promises = extensions.get(event);
    if (!promises) return original.call(event, whileOpen(promise));
    promises.push(Promise.resolve(promise));
    // The event reports its failure, when it ends.
    promises.at(-1)?.catch(() => {});
  });
}

/** @param {Record<string, (...args: Loose[]) => unknown>} commands Those of any worker. */
export function serviceWorkerCommands({ advance, ...commands }) {
  return {
    ...commands,
    advance: (/** @type {Loose[]} */ ...args) => inTurn(() => advance(...args)),
    /** Null once it no longer waits to be activated. */
    waiting: () => (serviceWorker.state === "redundant" ? null : { scope: scope.registration.scope, skipsWaiting }),
    /** Whether this worker keeps that one waiting. @param {{scope: string, skipsWaiting: boolean}} other */
    async keepsWaiting(other) {
      if (other.scope !== scope.registration.scope || !serviceWorker.state.startsWith("activat")) return false;
      if (openEvents || serviceWorker.state === "activating") return true;
      return !other.skipsWaiting && (await matchClients.call(scope.clients, { type: "all" })).length > 0;
    },
    awaitActivation: () => asNews(activating, "a service worker's activation").then(() => null),
  };
}

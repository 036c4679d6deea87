// A service worker as documents and other workers see it, and the caches that they share with it.

import { clock } from "../clock.js";
import { dispatchMessage, mail, sendCounted } from "../messages.js";
import { emit, inWindow, listen, scope, wrap, wrapAfter, wrapProperty } from "../natives.js";
import { sendStreamsAsMessages, workerPorts } from "./handed_streams.js";
import { asNews, roundTrips } from "./news.js";

/** The browser keeps a worker's messages until the document is parsed, or asks for them. They must be counted sooner. */
function controlContainer() {
  const containers = ServiceWorkerContainer.prototype;
  // The first of these stops the clock until it has its answer.
  const { getRegistrations, startMessages } = containers;
  /** @type {(() => void)[]} */
  const early = [];
  let started = false;
  const start = () => void ((started = true), mail.inbox.push(...early.splice(0)));
  /** @type {ServiceWorkerContainer | undefined} */
  let watched;
  /** @param {ServiceWorkerContainer} container */
  const watch = (container) => {
    if (watched) return;
    watched = container;
    listen(container, "message", (event) => {
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      mail.balance--;
      for (const port of event.ports) workerPorts.add(port);
      const wanted = started || document.readyState !== "loading" || container.onmessage;
      // A worker that is starting stops the clock, and its script may be what the service worker asks about.
      if (mail.startingWorkers) dispatchMessage(container, event);
      else (wanted ? mail.inbox : early).push(() => dispatchMessage(container, event));
    });
    startMessages.call(container);
    sendStreamsAsMessages();
  };
  const { get } = wrapProperty(Navigator.prototype, "serviceWorker", { get: (_, read) => (watch(read()), read()) });
  wrapAfter(containers, "startMessages", start);
  wrapProperty(containers, "ready", {
    get: (container, read) => {
      const ready = read();
      // If a worker is active already, the browser says so before it answers this.
      getRegistrations.call(container).catch(() => {});
      return ready;
    },
  });
  listen(document, "DOMContentLoaded", start);
  wrap(containers, "register", (original, container, args) => {
    emit({ now: clock.now });
    return asNews(Reflect.apply(original, container, args), "a service worker's start");
  });
  roundTrips.add(async (serviceWorkers) => {
    try {
      if (serviceWorkers) (watch(get(navigator)), await getRegistrations.call(watched));
    } catch {
      // A sandboxed or blank document has none.
    }
  });
}

/** The browser puts these off while a worker installs, and that may take virtual time. */
function controlRegistrations() {
  for (const key of ["update", "unregister"]) {
    wrap(scope.ServiceWorkerRegistration?.prototype, key, async (original, registration) => {
      const { installing } = registration;
      if (installing && installing !== scope.serviceWorker) await new Promise((resolve) => listen(installing, "statechange", resolve));
      emit({ now: clock.now });
      return asNews(original.call(registration), `a service worker's ${key}`);
    });
  }
  wrap(scope.ServiceWorker?.prototype, "postMessage", (original, worker, args) =>
    worker.state === "redundant" ? Reflect.apply(original, worker, args) : sendCounted(original, worker, args),
  );
}

/** The browser's own waits for the network and then for the disk, and the clock may stand only for the second. */
function controlCacheFilling() {
  const { fetch } = scope;
  const put = scope.Cache?.prototype.put;
  /** @param {Cache} cache @param {string} key @param {Loose} sources @param {() => unknown} refuse The browser's own call. */
  const fill = async (cache, key, sources, refuse) => {
    if (Object(sources) !== sources || !sources[Symbol.iterator]) return refuse();
    const requests = [...sources].map((source) => new Request(source));
    if (requests.some(({ method, url }) => method !== "GET" || !url.startsWith("http"))) return refuse();
    const responses = await Promise.all(requests.map((request) => fetch(request)));
    if (responses.some(({ ok }) => !ok)) throw new TypeError(`Failed to execute '${key}' on 'Cache': Request failed`);
    for (const [index, request] of requests.entries()) await put.call(cache, request, responses[index]);
  };
  wrap(scope.Cache?.prototype, "add", (original, cache, [source]) => fill(cache, "add", [source], () => original.call(cache, source)));
  wrap(scope.Cache?.prototype, "addAll", (original, cache, [sources]) => fill(cache, "addAll", sources, () => original.call(cache, sources)));
}

export function controlServiceClients() {
  if (inWindow && scope.ServiceWorkerContainer) controlContainer();
  controlRegistrations();
  controlCacheFilling();
}

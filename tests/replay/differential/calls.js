// Calls each function, class and property that the page script replaces, rightly and wrongly. `REPLACED` lists them.

const make = (tag, more) => Object.assign(document.createElement(tag), more);
const attached = (tag) => document.querySelector("#scratch").appendChild(make(tag));
const nothing = () => {};
const emptyScript = "data:text/javascript,";
const opened = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
const svg = () => document.createElementNS("http://www.w3.org/2000/svg", "svg");
const pausedAnimation = () => new Animation(new KeyframeEffect(make("p"), [], 1000));

/** For each interface, how to get one. */
const RECEIVERS = {
  Animation: pausedAnimation,
  AnimationPlaybackEvent: () => new AnimationPlaybackEvent("finish", { timelineTime: 1 }),
  AnimationTimeline: () => document.timeline,
  AudioScheduledSourceNode: () => new OfflineAudioContext(1, 1, 8000).createOscillator(),
  BaseAudioContext: () => new OfflineAudioContext(1, 1, 8000),
  Blob: () => new Blob(["1"]),
  BroadcastChannel: () => new BroadcastChannel("calls"),
  Cache: () => caches.open("calls"),
  CacheStorage: () => caches,
  CookieStore: () => cookieStore,
  Crypto: () => crypto,
  Document: () => document.implementation.createHTMLDocument(),
  Element: () => make("div"),
  ElementInternals: () => make("with-internals").attachInternals(),
  Event: () => new Event("e"),
  FileReader: () => new FileReader(),
  Function: () => nothing,
  HTMLCanvasElement: () => make("canvas", { width: 1, height: 1 }),
  HTMLDialogElement: () => make("dialog"),
  HTMLElement: () => make("div"),
  HTMLImageElement: () => make("img"),
  HTMLInputElement: () => make("input", { type: "date", disabled: true }),
  HTMLMediaElement: () => make("audio", { src: "data:," }),
  HTMLSelectElement: () => make("select", { disabled: true }),
  HTMLVideoElement: () => make("video"),
  IDBDatabase: () => opened(indexedDB.open("calls")),
  IDBFactory: () => indexedDB,
  DateTimeFormat: () => new Intl.DateTimeFormat(),
  IntersectionObserver: () => new IntersectionObserver(nothing),
  IntersectionObserverEntry: () => new Promise((resolve) => new IntersectionObserver(([entry]) => resolve(entry)).observe(attached("p"))),
  LockManager: () => navigator.locks,
  MediaDevices: () => navigator.mediaDevices,
  MessagePort: () => {
    const { port1, port2 } = new MessageChannel();
    port2.start();
    return port1;
  },
  Navigator: () => navigator,
  NavigatorUAData: () => navigator.userAgentData,
  OffscreenCanvas: () => new OffscreenCanvas(0, 0),
  Performance: () => performance,
  PerformanceEntry: () => new PerformanceMark("m"),
  PerformanceNavigationTiming: () => performance.getEntriesByType("navigation")[0],
  PerformanceObserver: () => new PerformanceObserver(nothing),
  PerformanceResourceTiming: () => performance.getEntriesByType("navigation")[0],
  PerformanceTiming: () => performance.timing,
  Permissions: () => navigator.permissions,
  Request: () => new Request("/", { method: "POST", body: "1" }),
  ResizeObserver: () => new ResizeObserver(nothing),
  Response: () => new Response("1"),
  SVGElement: svg,
  SVGSVGElement: svg,
  Scheduler: () => scheduler,
  ShadowRoot: () => make("div").attachShadow({ mode: "open" }),
  EventTarget: () => new EventTarget(),
  StorageManager: () => navigator.storage,
  WritableStream: () => new WritableStream(),
  SubtleCrypto: () => crypto.subtle,
  Worker: () => (globalThis.idleWorker ??= new Worker(emptyScript)),
  XMLHttpRequest: () => new XMLHttpRequest(),
};

/** These are only called wrongly. A right call leaves the page, needs a device or a server, or is in behaviour.js. */
const ONLY_WRONGLY =
  /^(Clipboard|EventSource|FileSystem\w*|Geolocation|History|ImageDecoder|PushManager|ServiceWorker\w*|SpeechSynthesis|ViewTransition|WebSocket|WebSocketStream|SharedWorker|Worker$|Worklet|close|postMessage)\b|\.(captureStream|getUserMedia|startViewTransition|persist|terminate)$/;

/** Right arguments, of which each in turn is replaced. Without an entry, only the first argument is tried. */
const ARGUMENTS = {
  setTimeout: () => [nothing, 1],
  setInterval: () => [nothing, 1e9],
  requestAnimationFrame: () => [nothing],
  requestIdleCallback: () => [nothing, {}],
  structuredClone: () => [1, {}],
  File: () => [[], "name", {}],
  PerformanceMark: () => ["name", {}],
  IntersectionObserver: () => [nothing, {}],
  ResizeObserver: () => [nothing],
  "Crypto.getRandomValues": () => [new Uint8Array(1)],
  "Element.animate": () => [[], 1],
  "Element.attachShadow": () => [{ mode: "open" }],
  "HTMLCanvasElement.toBlob": () => [nothing, "image/png", 1],
  "HTMLVideoElement.requestVideoFrameCallback": () => [nothing],
  "IntersectionObserver.observe": () => [make("p")],
  "LockManager.request": () => ["calls", {}, nothing],
  "MessagePort.postMessage": () => [1, []],
  "Performance.mark": () => ["name", {}],
  "Performance.measure": () => ["name", undefined, undefined],
  "ResizeObserver.observe": () => [make("p"), {}],
  "Scheduler.postTask": () => [nothing, {}],
  "Worker.postMessage": () => [1, []],
  "XMLHttpRequest.open": () => ["GET", "/", true],
};

const ODD_VALUES = { undefined, null: null, NaN, Infinity, negative: -1, huge: 2 ** 53, text: "0", object: {}, symbol: Symbol(), bigint: 1n };

/** What a call gave, without the values that depend on the time. */
async function outcome(call) {
  const kind = (value) => Object.prototype.toString.call(value);
  let result;
  try {
    result = call();
  } catch (error) {
    return `throws ${error}`;
  }
  return result instanceof Promise ? result.then((value) => `resolves ${kind(value)}`, (error) => `rejects ${error}`) : kind(result);
}

async function callsOf({ path, part }) {
  const steps = path.split(".");
  const key = steps.pop();
  let owner = steps.reduce((object, step) => object[step], globalThis);
  while (!Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner);
  const descriptor = Object.getOwnPropertyDescriptor(owner, key);
  const [it, name] = [descriptor[part], steps.at(-1) === "prototype" ? `${owner.constructor.name}.${key}` : path];
  const found = { shape: [it.name, it.length, `${it}`, descriptor.enumerable, descriptor.configurable, it.prototype?.constructor === it] };
  const right = ARGUMENTS[name] ?? (() => []);
  found["on another object"] = await outcome(() => it.apply({}, right()));
  if (ONLY_WRONGLY.test(name)) return found;

  const receiver = steps.at(-1) === "prototype" ? RECEIVERS[owner.constructor.name] : () => (steps.length ? owner : undefined);
  if (!receiver) return { unprobed: true };
  const attempt = async (args) => {
    const self = await receiver();
    // An interval would keep the page busy for good.
    if (name === "setInterval") return outcome(() => clearInterval(it(...args)));
    return outcome(() => (it.prototype ? new it(...args) : it.apply(self, args)));
  };
  found.rightly = await attempt(right());
  if (it.prototype) found.subclass = await outcome(() => new (class extends it { [Symbol.toStringTag] = "Sub" })(...right()));
  if (part === "get") return found;
  found["with no arguments"] = await attempt([]);
  for (let index = 0; index < Math.max(right().length, 1); index++) {
    const tries = Object.entries(ODD_VALUES).map(async ([label, value]) => {
      const result = await attempt(Object.assign(right(), { [index]: value }));
      // The language and the browser word a failed conversion differently.
      found[`${label} at ${index}`] = result.replace(/: .*(Symbol|BigInt).*/, "");
    });
    await Promise.all(tries);
  }
  return found;
}

if (globalThis.customElements) customElements.define("with-internals", class extends HTMLElement {});
for (const replaced of REPLACED) probes[`${replaced.path} ${replaced.part}`] = () => callsOf(replaced);

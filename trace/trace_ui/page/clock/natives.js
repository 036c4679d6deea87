// The browser's own functions, taken before the page or Trace replaces them, and the tools for replacing them.

/** @type {Loose} */
export const scope = globalThis;
export const inWindow = typeof document !== "undefined";
export const isTop = inWindow && window === window.top;

/** For a browser with no scheduler: real tasks, the most urgent first, by a way that the page can't hear. */
function ownPostTask() {
  /** @type {Record<string, (() => void)[]>} */
  const queues = { "user-blocking": [], "user-visible": [], background: [] };
  const inOrder = Object.values(queues);
  const [RealPromise, { port1, port2 }] = [Promise, inWindow ? /** @type {Loose} */ ({}) : new MessageChannel()];
  // A port's message goes by way of another process, and a toggle event does not.
  const details = inWindow ? document.createElementNS("http://www.w3.org/1999/xhtml", "details") : null;
  const knock = details ? details.toggleAttribute.bind(details, "open") : port2.postMessage.bind(port2, 0);
  let waiting = 0;
  (details ?? port1)[details ? "ontoggle" : "onmessage"] = () => {
    const run = inOrder.find((queue) => queue.length)?.shift();
    if (run && --waiting) knock();
    run?.();
  };
  /** @param {string} priority @param {() => void} run */
  const enqueue = (priority, run) => {
    queues[priority].push(run);
    if (!waiting++) knock();
  };
  /** @param {() => unknown} callback */
  return (callback, { priority = "user-visible" } = {}) =>
    new RealPromise((resolve, reject) => {
      // What the browser has queued, and what that queues in turn, goes first.
      if (priority === "background") enqueue(priority, () => {});
      enqueue(priority, () => {
        try {
          resolve(callback());
        } catch (error) {
          reject(error);
        }
      });
    });
}

/** A sandbox without allow-scripts calls nothing back, and has no code that could need a task of its own. @param {() => unknown} callback */
const runAtOnce = async (callback) => callback();
const isScriptless = inWindow && matchMedia("(scripting: none)")?.matches;

export const native = {
  now: performance.now.bind(performance),
  dateNow: Date.now,
  setTimeout: scope.setTimeout.bind(scope),
  clearTimeout: scope.clearTimeout.bind(scope),
  requestFrame: scope.requestAnimationFrame?.bind(scope),
  postTask: isScriptless ? runAtOnce : (scope.scheduler?.postTask.bind(scope.scheduler) ?? ownPostTask()),
  reportError: scope.reportError.bind(scope),
  structuredClone: scope.structuredClone.bind(scope),
  stringify: JSON.stringify,
  sourceOf: Function.prototype.toString,
  addListener: EventTarget.prototype.addEventListener,
  dispatch: EventTarget.prototype.dispatchEvent,
  binding: scope.__traceEmit,
  askBirth: scope.__traceBirth,
  spareTimeline: scope.__traceTimeline,
  navigation: scope.navigation ?? scope.__traceNavigation,
  pointAgain: scope.__tracePointAgain,
  timelineRuns: scope.__traceTimeline === null,
};
for (const name of ["Emit", "Birth", "Timeline", "Navigation", "PointAgain"]) delete scope[`__trace${name}`];

/** Tell the driver something without waiting for its next call. @param {object} message */
export function emit(message) {
  native.binding?.(toJson(message));
}

/** Some libraries give every array or object a toJSON. @this {Loose} @param {string} key @param {unknown} converted */
function withoutToJson(key, converted) {
  return Array.isArray(this[key]) || this[key]?.constructor === Object ? this[key] : converted;
}

/** @param {unknown} value */
export function toJson(value) {
  return native.stringify(value, "toJSON" in [] ? withoutToJson : undefined) ?? "null";
}

/** The browser's function behind each of Trace's. @type {WeakMap<object, Function>} */
const originals = new WeakMap();
/** This window's replacements, for other windows to call. @type {Record<string, Function>} */
export const replacedGlobals = Object.create(null);

/**
 * A proxy keeps a function's name, length and properties.
 * @param {Function} original
 * @param {ProxyHandler<Loose>} traps
 * @returns {Loose}
 */
export function standIn(original, traps) {
  // Or what a page adds to Object.prototype, such as `get`, would be a trap.
  const proxy = new Proxy(original, Object.setPrototypeOf(traps, null));
  originals.set(proxy, originals.get(original) ?? original);
  return proxy;
}

/** Libraries read a function's source to tell whether it is the browser's own. */
export function showNativeSources() {
  wrap(Function.prototype, "toString", (original, self) => original.call(originals.get(self) ?? self));
}

/** @param {Loose} owner A global object, a prototype or a namespace. @returns {(self: Loose) => boolean} */
function receiverTest(owner) {
  if (owner === scope) return (self) => (self ?? scope) === scope;
  return Object.hasOwn(owner, "constructor") ? Object.prototype.isPrototypeOf.bind(owner) : () => true;
}

/**
 * Replace a method. A call with a wrong `this` or too few arguments goes to the browser's own, which refuses it.
 * @param {Loose} owner
 * @param {string} key
 * @param {(original: Function, self: Loose, args: Loose[]) => unknown} apply
 */
export function wrap(owner, key, apply) {
  if (typeof owner?.[key] !== "function") return;
  const accepts = receiverTest(owner);
  // A web API's length counts its required arguments. The language's own methods, which are not enumerable, require none.
  const required = Object.getOwnPropertyDescriptor(owner, key)?.enumerable === false ? 0 : owner[key].length;
  owner[key] = standIn(owner[key], {
    apply(original, self, args) {
      if (accepts(self)) return args.length < required ? Reflect.apply(original, self, args) : apply(original, self, args);
      // A function that was borrowed from an iframe works on the window that it is called on.
      const borrower = owner === scope && self.window === self && self.__trace?.replacedGlobals[key];
      return Reflect.apply(borrower || original, self, args);
    },
  });
  if (owner === scope) replacedGlobals[key] = owner[key];
}

/**
 * Follow up a method once the browser has checked the call and carried it out. What `follow` returns, if anything,
 * replaces the result.
 * @param {Loose} owner
 * @param {string} key
 * @param {(result: Loose, self: Loose, args: Loose[]) => unknown} follow
 */
export function wrapAfter(owner, key, follow) {
  wrap(owner, key, (original, self, args) => {
    const result = Reflect.apply(original, self, args);
    return follow(result, self, args) ?? result;
  });
}

/**
 * Replace a method whose first argument is a callback. With anything else there, the browser's own refuses the call.
 * @type {typeof wrap}
 */
export function wrapWithCallback(owner, key, apply) {
  wrap(owner, key, (original, self, args) =>
    typeof args[0] === "function" ? apply(original, self, args) : Reflect.apply(original, self, args),
  );
}

/**
 * Replace a global class with one whose objects `construct` makes.
 * @param {string} key
 * @param {(make: (...args: Loose[]) => Loose, args: Loose[], subclass: Function) => object} construct
 */
export function wrapClass(key, construct) {
  const original = scope[key];
  if (!original) return;
  scope[key] = standIn(original, {
    construct(_, args, subclass) {
      const make = (/** @type {Loose[]} */ ...given) => Reflect.construct(original, given, subclass);
      return args.length < original.length ? make(...args) : construct(make, args, subclass);
    },
  });
  // Audio only borrows the prototype of HTMLAudioElement.
  if (original.prototype.constructor === original) original.prototype.constructor = scope[key];
}

/**
 * Replace a property's getter, setter or both. Returns the originals.
 * @param {Loose} owner
 * @param {string} key
 * @param {{get?: (self: Loose, read: () => Loose) => unknown,
 *          set?: (self: Loose, value: Loose, write: (value: Loose) => void) => void}} change
 */
export function wrapProperty(owner, key, { get, set }) {
  /** @type {Loose} */
  const original = Object.getOwnPropertyDescriptor(owner, key);
  const accepts = receiverTest(owner);
  const real = {
    /** @param {object} self */
    get: (self) => original.get.call(self),
    /** @param {object} self @param {unknown} value */
    set: (self, value) => original.set.call(self, value),
  };
  const replacement = { ...original };
  if (get) {
    replacement.get = standIn(original.get, { apply: (_, self) => (accepts(self) ? get(self, () => real.get(self)) : real.get(self)) });
  }
  if (set) {
    replacement.set = standIn(original.set, {
      apply: (_, self, [value]) => void (accepts(self) ? set(self, value, (given) => real.set(self, given)) : real.set(self, value)),
    });
  }
  Object.defineProperty(owner, key, replacement);
  return real;
}

/**
 * The page's options with some members changed. Unlike a copy, it keeps inherited members, and what is no object stays
 * as it is for the browser to refuse.
 * @param {Loose} options
 * @param {Loose} changes
 */
export function amended(options, changes) {
  if (options != null && Object(options) !== options) return options;
  const get = (/** @type {object} */ _, /** @type {string} */ key) => (Object.hasOwn(changes, key) ? changes[key] : options?.[key]);
  return new Proxy({}, { get });
}

/**
 * Hear events ahead of the page's own listeners.
 * @param {EventTarget} target
 * @param {string} types Separated by spaces.
 * @param {(event: Loose) => void} listener
 */
export function listen(target, types, listener) {
  if (inWindow && (target === scope || target === document)) {
    const onWindow = target === scope;
    withEachDocument(() => addListeners(onWindow ? scope : document, types, listener));
  } else {
    addListeners(target, types, listener);
  }
}

/** @type {typeof listen} */
function addListeners(target, types, listener) {
  for (const type of types.split(" ")) native.addListener.call(target, type, listener, { capture: true, passive: true });
}

/** @type {(() => void)[]} */
const documentSetUps = [];

/**
 * Do this now, and again whenever the realm starts over: the first page of a new window or iframe takes over the realm
 * of its blank document, and document.open() removes every listener.
 * @param {() => void} setUp
 */
export function withEachDocument(setUp) {
  documentSetUps.push(setUp);
  setUp();
}

export function startOver() {
  for (const setUp of documentSetUps) setUp();
}

let knownDocument = scope.document;

export function followDocument() {
  if (knownDocument !== scope.document) startOver();
  knownDocument = scope.document;
}

/** Call the page's code as the browser would: an exception is reported, not thrown. @param {() => unknown} callback */
export function guarded(callback) {
  try {
    callback();
  } catch (error) {
    native.reportError(error);
  }
}

/** @param {number} ms @returns {Promise<void>} */
export function realDelay(ms) {
  return new Promise((resolve) => native.setTimeout(resolve, ms));
}

/** @type {Set<string>} */
export const escapes = new Set();

/** Name a source of time or randomness that the clock does not control. @param {string} source */
export function reportEscape(source) {
  if (!escapes.has(source)) emit({ unheld: source });
  escapes.add(source);
}

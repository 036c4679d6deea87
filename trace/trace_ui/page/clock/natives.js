// The browser's own functions, taken before the page or Trace replaces them, and the tools for replacing them.

/** @type {Loose} */
export const scope = globalThis;
export const inWindow = typeof document !== "undefined";
export const isTop = inWindow && window === window.top;

export const native = {
  now: performance.now.bind(performance),
  dateNow: Date.now,
  setTimeout: scope.setTimeout.bind(scope),
  clearTimeout: scope.clearTimeout.bind(scope),
  requestFrame: scope.requestAnimationFrame?.bind(scope),
  postTask: scope.scheduler.postTask.bind(scope.scheduler),
  reportError: scope.reportError.bind(scope),
  structuredClone: scope.structuredClone.bind(scope),
  stringify: JSON.stringify,
  // Zone.js and polyfills replace the global, and their promises would wait on the frozen clock.
  Promise,
  addListener: EventTarget.prototype.addEventListener,
  dispatch: EventTarget.prototype.dispatchEvent,
  binding: scope.__traceEmit,
};
delete scope.__traceEmit;

/** Tell the driver something without waiting for its next call. @param {object} message */
export function emit(message) {
  native.binding?.(toJson(message));
}

/** @param {unknown} value */
export function toJson(value) {
  return native.stringify(value) ?? "null";
}

/**
 * Replace a method. A proxy keeps its name, length and "[native code]", which libraries test for.
 * @param {Loose} owner
 * @param {string} key
 * @param {(original: Function, self: Loose, args: Loose[]) => unknown} apply
 */
export function wrap(owner, key, apply) {
  if (typeof owner?.[key] === "function") owner[key] = new Proxy(owner[key], { apply });
}

/**
 * Replace a global class with one that passes each new object to `construct`.
 * @param {string} key
 * @param {(make: (...args: Loose[]) => Loose, args: Loose[]) => object} construct
 */
export function wrapClass(key, construct) {
  const original = scope[key];
  if (!original) return;
  scope[key] = new Proxy(original, {
    construct: (_, args, subclass) => construct((...given) => Reflect.construct(original, given, subclass), args),
  });
  original.prototype.constructor = scope[key];
}

/**
 * Replace a property's getter, setter or both. Returns the originals.
 * @param {Loose} owner
 * @param {string} key
 * @param {{get?: (self: Loose, read: () => Loose) => unknown,
 *          set?: (self: Loose, value: Loose, write: (value: Loose) => void) => void}} change
 */
export function wrapProperty(owner, key, change) {
  /** @type {Loose} */
  const original = Object.getOwnPropertyDescriptor(owner, key);
  const { get, set } = change;
  const replacement = { ...original };
  if (get) {
    replacement.get = new Proxy(original.get, { apply: (read, self) => get(self, () => read.call(self)) });
  }
  if (set) {
    replacement.set = new Proxy(original.set, {
      apply: (write, self, [value]) => set(self, value, (given) => write.call(self, given)),
    });
  }
  Object.defineProperty(owner, key, replacement);
  return {
    /** @param {object} self */
    get: (self) => original.get.call(self),
    /** @param {object} self @param {unknown} value */
    set: (self, value) => original.set.call(self, value),
  };
}

/**
 * Hear events ahead of the page's own listeners.
 * @param {EventTarget} target
 * @param {string} types Separated by spaces.
 * @param {(event: Loose) => void} listener
 */
export function listen(target, types, listener) {
  for (const type of types.split(" ")) native.addListener.call(target, type, listener, { capture: true, passive: true });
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
  return new native.Promise((resolve) => native.setTimeout(resolve, ms));
}

/** @type {Set<string>} */
export const escapes = new Set();

/** Name a source of time or chance that the clock does not hold. @param {string} source */
export function unheld(source) {
  if (!escapes.has(source)) emit({ unheld: source });
  escapes.add(source);
}

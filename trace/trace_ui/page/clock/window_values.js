// A page may declare a variable such as innerWidth of its own. bundle.js makes every module read these from here instead.

/** @type {Record<string, number>} */
export const windowValues = {};

for (const key of ["innerWidth", "innerHeight", "scrollX", "scrollY"]) {
  Object.defineProperty(windowValues, key, { get: Object.getOwnPropertyDescriptor(globalThis, key)?.get?.bind(globalThis) });
}

// Fills the storage of a blank document's origin from one origin of a Playwright storage state.

/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/** @param {string} base64 */
const buffer = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)).buffer;

/** What JSON can't say, by the one key of the object that stands for it. @type {Record<string, (saved: any) => unknown>} */
const PLAIN = {
  v: (word) => (word === "null" ? null : word === "undefined" ? undefined : Number(word)),
  d: (time) => new Date(time),
  u: String,
  bi: BigInt,
  r: ({ p, f }) => new RegExp(p, f),
  e: ({ n, m, s }) => Object.assign(new Error(m), { name: n, stack: s }),
  ta: ({ b, k }) => new TYPED_ARRAYS[k](buffer(b)),
  ab: ({ b }) => buffer(b),
};

/**
 * A container is a list that begins with its kind. Older versions of Playwright wrote `{[kind]: items, id}`.
 * @param {any} saved
 * @param {Map<number, unknown>} containers By their number, which a value that occurs twice refers to.
 * @returns {any}
 */
function decoded(saved, containers = new Map()) {
  if (typeof saved !== "object" || !saved) return saved;
  if ("ref" in saved) return containers.get(saved.ref);
  const old = ["a", "s", "o", "m"].find((kind) => kind in saved);
  const flat = (/** @type {any} */ item) => (old === "a" || old === "s" ? [item] : [item.k, item.v]);
  const list = old ? [old, ...saved[old].flatMap(flat)] : Array.isArray(saved) && saved;
  if (!list) {
    const [key] = Object.keys(saved);
    return PLAIN[key](saved[key]);
  }
  const kind = /** @type {"a" | "o" | "m" | "s"} */ (list[0]);
  const container = /** @type {any} */ ({ a: [], o: {}, m: new Map(), s: new Set() }[kind]);
  containers.set(saved.id ?? containers.size + 1, container);
  const items = list.slice(1).map((/** @type {any} */ item) => decoded(item, containers));
  for (const [index, item] of items.entries()) {
    if (kind === "a") container.push(item);
    else if (kind === "s") container.add(item);
    else if (index % 2 && kind === "m") container.set(items[index - 1], item);
    else if (index % 2) Object.defineProperty(container, items[index - 1], { value: item, enumerable: true });
  }
  return container;
}

/** @param {any} saved A database. @returns {Promise<void>} */
function restoreDatabase(saved) {
  const opening = indexedDB.open(saved.name, saved.version);
  opening.onupgradeneeded = () => {
    try {
      for (const { name, autoIncrement, keyPath, keyPathArray, indexes = [], records = [] } of saved.stores) {
        const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
        for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
        for (const record of records) {
          store.put("value" in record ? record.value : decoded(record.valueEncoded), record.key ?? decoded(record.keyEncoded));
        }
      }
    } catch (error) {
      opening.dispatchEvent(new ErrorEvent("error", { error }));
    }
  };
  return new Promise((resolve, reject) => {
    opening.onsuccess = () => resolve(opening.result.close());
    opening.onerror = (event) => reject(event instanceof ErrorEvent ? event.error : opening.error);
  });
}

/** @param {any} saved A file or a folder of the origin's private file system. */
async function restoreFile({ path, type, base64 }) {
  const names = path.split("/");
  const name = type === "file" ? names.pop() : null;
  let folder = await navigator.storage.getDirectory();
  for (const part of names) folder = await folder.getDirectoryHandle(part, { create: true });
  if (!name) return;
  const stream = await (await folder.getFileHandle(name, { create: true })).createWritable();
  await stream.write(buffer(base64));
  await stream.close();
}

/** @param {any} saved @returns {Promise<string>} What went wrong, if anything. */
async function restore(saved) {
  try {
    for (const { name, value } of saved.localStorage) localStorage.setItem(name, value);
    for (const database of saved.indexedDB) await restoreDatabase(database);
    for (const file of saved.opfs) await restoreFile(file);
    return "";
  } catch (error) {
    return String(error);
  }
}

Object.assign(globalThis, { restored: restore(config) });

// Every way to read the time.

import { clock, readClock } from "./clock.js";
import { inWindow, native, scope, wrap, wrapClass, wrapProperty } from "./natives.js";

let lastDateMs = 0;

function dateNow() {
  lastDateMs = Math.max(lastDateMs, config.epochMs + Math.floor(readClock()));
  return lastDateMs;
}

/** Vue ignores an event from the millisecond in which it attached the listener, so input never shares one. */
export function tickDate() {
  lastDateMs += 1;
}

function performanceNow() {
  return readClock() - clock.origin;
}

/** @type {WeakMap<object, number>} */
const stamps = new WeakMap();

/** The time at which an event or entry was first seen. @param {object} subject */
export function stamp(subject) {
  if (!stamps.has(subject)) stamps.set(subject, clock.now - clock.origin);
  return stamps.get(subject);
}

function holdDate() {
  const RealDate = Date;
  wrap(RealDate, "now", dateNow);
  scope.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(dateNow()).toString(),
    construct: (_, args, subclass) => Reflect.construct(RealDate, args.length ? args : [dateNow()], subclass),
  });
  const formats = Intl.DateTimeFormat.prototype;
  wrapProperty(formats, "format", {
    get: (_, read) => {
      const format = read();
      return (date = dateNow()) => format(date);
    },
  });
  wrap(formats, "formatToParts", (original, self, [date = dateNow()]) => original.call(self, date));

  const { Now, Instant } = scope.Temporal ?? {};
  /** @param {Loose} zone */
  const zoned = (zone = Now.timeZoneId()) => Instant.fromEpochMilliseconds(dateNow()).toZonedDateTimeISO(zone);
  wrap(Now, "instant", () => zoned().toInstant());
  wrap(Now, "zonedDateTimeISO", (_, _self, [zone]) => zoned(zone));
  wrap(Now, "plainDateTimeISO", (_, _self, [zone]) => zoned(zone).toPlainDateTime());
  wrap(Now, "plainDateISO", (_, _self, [zone]) => zoned(zone).toPlainDate());
  wrap(Now, "plainTimeISO", (_, _self, [zone]) => zoned(zone).toPlainTime());
  wrapClass("File", (make, [parts, fileName, options]) => make(parts, fileName, { lastModified: dateNow(), ...options }));
}

/** The browser expires cookies by the real date, so "a week from now" must be moved to the real week. */
function shiftCookieDates() {
  /** @param {number} virtualMs */
  const real = (virtualMs) => virtualMs + native.dateNow() - dateNow();
  wrapProperty(Document.prototype, "cookie", {
    set: (_, cookie, write) =>
      write(
        String(cookie).replace(/(;\s*expires\s*=)([^;]*)/i, (whole, key, date) => {
          const virtualMs = Date.parse(date);
          return virtualMs > dateNow() ? key + new Date(real(virtualMs)).toUTCString() : whole;
        }),
      ),
  });
  wrap(scope.CookieStore?.prototype, "set", (original, self, [first, ...rest]) =>
    original.call(self, first?.expires ? { ...first, expires: real(Number(first.expires)) } : first, ...rest),
  );
}

function holdPerformance() {
  const timing = Performance.prototype;
  wrap(timing, "now", performanceNow);
  wrapProperty(timing, "timeOrigin", { get: () => config.epochMs + clock.origin });
  wrap(timing, "mark", (original, self, [label, options]) =>
    original.call(self, label, { ...options, startTime: options?.startTime ?? performanceNow() }),
  );
  wrapClass("PerformanceMark", (make, [label, options]) => make(label, { startTime: performanceNow(), ...options }));
  wrap(timing, "measure", (original, self, [label, start, end]) => {
    const options = typeof start === "object" && start ? { ...start } : { start };
    options.end ??= end;
    if (options.end === undefined && options.duration === undefined) options.end = performanceNow();
    return original.call(self, label, options);
  });
  wrapProperty(Event.prototype, "timeStamp", { get: stamp });
  if (!inWindow) return;
  wrapProperty(IntersectionObserverEntry.prototype, "time", { get: stamp });
  // The old load timings are dates, and pages subtract them from Date.now().
  for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(scope.PerformanceTiming.prototype))) {
    if (get) wrapProperty(scope.PerformanceTiming.prototype, key, { get: (_, read) => read() && Math.floor(performance.timeOrigin) });
  }
}

export function holdTimeReadings() {
  holdDate();
  holdPerformance();
  if (inWindow) shiftCookieDates();
}

// Every way to read the time.

import { clock, readClock } from "./clock.js";
import { amended, inWindow, native, scope, standIn, wrap, wrapAfter, wrapClass, wrapProperty } from "./natives.js";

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

function controlDate() {
  const RealDate = Date;
  wrap(RealDate, "now", dateNow);
  scope.Date = RealDate.prototype.constructor = standIn(RealDate, {
    apply: () => new RealDate(dateNow()).toString(),
    construct: (_, args, subclass) => Reflect.construct(RealDate, args.length ? args : [dateNow()], subclass),
  });
  const formats = Intl.DateTimeFormat.prototype;
  /** A formatter gives the same function each time. @type {WeakMap<Function, Function>} */
  const formatters = new WeakMap();
  wrapProperty(formats, "format", {
    get: (_, read) => {
      const format = read();
      if (!formatters.has(format)) formatters.set(format, standIn(format, { apply: (_, _self, [date = dateNow()]) => format(date) }));
      return formatters.get(format);
    },
  });
  wrap(formats, "formatToParts", (original, self, [date = dateNow()]) => original.call(self, date));

  const { Now, Instant } = scope.Temporal ?? {};
  /** @param {Loose} zone */
  const zoned = (zone = Now.timeZoneId()) => Instant.fromEpochMilliseconds(dateNow()).toZonedDateTimeISO(zone);
  wrapAfter(Now, "instant", () => zoned().toInstant());
  wrapAfter(Now, "zonedDateTimeISO", (_, _self, [zone]) => zoned(zone));
  wrapAfter(Now, "plainDateTimeISO", (_, _self, [zone]) => zoned(zone).toPlainDateTime());
  wrapAfter(Now, "plainDateISO", (_, _self, [zone]) => zoned(zone).toPlainDate());
  wrapAfter(Now, "plainTimeISO", (_, _self, [zone]) => zoned(zone).toPlainTime());
  wrapClass("File", (make, [parts, fileName, options]) =>
    make(parts, fileName, options?.lastModified === undefined ? amended(options, { lastModified: dateNow() }) : options),
  );
}

/** The browser expires cookies by the real date, so "a week from now" must be moved to the real week. */
function shiftCookieDates() {
  /** @param {number} virtualMs */
  const real = (virtualMs) => (virtualMs > dateNow() ? virtualMs + native.dateNow() - dateNow() : 0);
  wrapProperty(Document.prototype, "cookie", {
    set: (_, cookie, write) =>
      write(
        `${cookie}`.replace(/(;\s*expires\s*=)([^;]*)/i, (whole, key, date) => {
          const virtualMs = Date.parse(date);
          return Number.isNaN(virtualMs) ? whole : key + new Date(real(virtualMs)).toUTCString();
        }),
      ),
  });
  wrap(scope.CookieStore?.prototype, "set", (original, self, [first, ...rest]) =>
    original.call(self, isFinite(first?.expires ?? NaN) ? amended(first, { expires: real(Number(first.expires)) }) : first, ...rest),
  );
}

function controlPerformance() {
  const timing = Performance.prototype;
  wrapAfter(timing, "now", performanceNow);
  wrapProperty(timing, "timeOrigin", { get: () => config.epochMs + clock.origin });
  /** @param {Loose} options */
  const timed = (options) => (options?.startTime === undefined ? amended(options, { startTime: performanceNow() }) : options);
  wrap(timing, "mark", (original, self, [label, options]) => original.call(self, label, timed(options)));
  wrapClass("PerformanceMark", (make, [label, options]) => make(label, timed(options)));
  wrap(timing, "measure", (original, self, args) => {
    const [label, from, endMark] = args;
    const options = from == null || Object(from) === from ? from : { start: `${from}` };
    const { start, end, duration, detail } = options ?? {};
    // A detail with neither a start nor an end is the browser's to refuse.
    const endsNow = [endMark, end, duration].every((given) => given === undefined) && (start !== undefined || detail === undefined);
    return Reflect.apply(original, self, endsNow ? [label, amended(options, { end: performanceNow() })] : args);
  });
  wrapProperty(Event.prototype, "timeStamp", { get: stamp });
  if (!inWindow) return;
  wrapProperty(IntersectionObserverEntry.prototype, "time", { get: stamp });
  // The old load timings are dates, and pages subtract them from Date.now().
  for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(scope.PerformanceTiming.prototype))) {
    if (get) wrapProperty(scope.PerformanceTiming.prototype, key, { get: (_, read) => read() && Math.floor(config.epochMs + clock.origin) });
  }
}

export function controlTimeReadings() {
  controlDate();
  controlPerformance();
  if (inWindow) shiftCookieDates();
}

// What runs ahead of Trace's scripts in each document and worker: see driver/protocol.py.
// The inspector has no bindings, so this speaks through the console. The object tells the driver which realm it is.
(() => {
  if (globalThis.__traceAnswer) return;
  const [debug, ask, { parse }, { apply }] = [console.debug, globalThis.prompt?.bind(globalThis), JSON, Reflect];
  const say = (kind, ...values) => debug(`__trace:${kind}`, { __proto__: null }, ...values);
  globalThis.__traceEmit = (text) => say("emitted", text);
  if (ask) globalThis.__traceBirth = () => parse(ask("__traceBirth") ?? "null");
  globalThis.__traceTimeline = null;
  globalThis.__tracePointAgain = () => say("pointing", "");
  Object.defineProperty(globalThis, "__traceAnswer", {
    async value(call, work) {
      try {
        const text = await work();
        say("answered", call, typeof text === "string" ? text : null);
      } catch (error) {
        say("answered", call, null, `${error}`);
      }
    },
  });
  addEventListener("rejectionhandled", ({ reason }) => say("handled", `${reason}`));

  // The requests of these would go out unseen.
  const refuse = (ability) => {
    say("lacking", ability);
    throw new DOMException(ability, "NotSupportedError");
  };
  const guard = (owner, key, traps) => owner?.[key] && (owner[key] = new Proxy(owner[key], { __proto__: null, ...traps }));
  const guardProperty = (owner, key, part, trap) => {
    const property = Object.getOwnPropertyDescriptor(owner, key);
    guard(property, part, { apply: trap });
    Object.defineProperty(owner, key, property);
  };
  guard(globalThis.ServiceWorkerContainer?.prototype, "register", { apply: () => refuse("service-workers") });
  if (guard(globalThis, "SharedWorker", { construct: () => refuse("shared-workers") })) SharedWorker.prototype.constructor = SharedWorker;
  const addresses = new WeakMap();
  guard(XMLHttpRequest.prototype, "open", {
    apply(open, request, args) {
      if (ask && args.length > 2 && !args[2]) refuse("blocking-requests");
      apply(open, request, args);
      addresses.set(request, new URL(args[1], globalThis.document?.baseURI ?? location.href).href);
    },
  });

  // A paused request never times out by itself. Trace's script sets 1 ms when the clock says that it has.
  guardProperty(XMLHttpRequest.prototype, "timeout", "set", (set, request, [ms]) => (apply(set, request, [ms]), ms === 1 && say("timedOut", addresses.get(request))));

  // Trace's script seeks media at a rate of 0, but here only what plays forwards can have ended.
  if (ask) {
    const elements = HTMLMediaElement.prototype;
    const { set: setRate } = Object.getOwnPropertyDescriptor(elements, "playbackRate");
    guardProperty(elements, "currentTime", "set", (set, media, args) => (setRate.call(media, Number(args[0] >= media.duration && !media.loop)), apply(set, media, args)));
    guard(elements, "play", { apply: (play, media) => [play.call(media), setRate.call(media, 0)][0] });
    guardProperty(elements, "readyState", "get", (get, media) => (media.ended ? media.HAVE_CURRENT_DATA : get.call(media)));
  }

  // It is on only to tell when a navigation begins. The page is to find what WebKit has by default.
  globalThis.__traceNavigation = globalThis.navigation;
  for (const key of Object.getOwnPropertyNames(globalThis)) if (/^(navigation$|Navigat(e|ion(?!Preload)))/.test(key)) delete globalThis[key];
})();

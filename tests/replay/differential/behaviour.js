// What the replaced functions do when they are used. A probe reports only values and orders that a browser guarantees.

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const frame = () => new Promise(requestAnimationFrame);
const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
const failure = (promise) => promise.then(() => "resolved", (error) => `${error}`);
const describeMessage = (event) => [typeof event.data, event.origin, event.source === globalThis, event.ports.length, Object.isFrozen(event.ports)];

/** What is noted, once there are that many notes. */
function collect(count, start) {
  const notes = [];
  return new Promise((resolve) => start((note) => notes.push(note) === count && resolve(notes)));
}

/** The unhandled rejections that an action leaves. */
async function unhandled(action) {
  const reasons = [];
  const hear = (event) => reasons.push(`${event.reason}`);
  addEventListener("unhandledrejection", hear);
  await action();
  await frame();
  const last = Promise.reject("last");
  while ((await next(globalThis, "unhandledrejection")).promise !== last);
  removeEventListener("unhandledrejection", hear);
  return reasons;
}

Object.assign(probes, {
  "timers with odd delays run in the order set": () =>
    collect(7, (note) => [undefined, NaN, -1, Infinity, 2 ** 32, "0", null].forEach((delay, index) => setTimeout(note, delay, index))),
  "a timer's this and arguments": () =>
    new Promise((resolve) => setTimeout(function (a, b) { "use strict"; resolve([this === globalThis, a, b]); }, 0, 1, 2)),
  "a timer's code is converted when it is set": () =>
    collect(2, (note) => {
      globalThis.noteFromCode = note;
      setTimeout({ toString: () => "noteFromCode('ran')" });
      note("set");
    }),
  "any form of an id cancels": () =>
    collect(1, (note) => {
      clearTimeout(`${setTimeout(note, 0, "text")}`);
      clearInterval(setTimeout(note, 0, "fraction") + 0.5);
      cancelAnimationFrame(`${requestAnimationFrame(() => note("frame"))}`);
      requestAnimationFrame(() => setTimeout(note, 0, "none ran"));
    }),
  "a broadcast reaches the other open channels of its name, oldest first": () =>
    collect(2, (note) => {
      const channels = ["a", "a", "b", "a", "a"].map((name) => new BroadcastChannel(name));
      channels.forEach((channel, index) => (channel.onmessage = (event) => note([index, ...describeMessage(event).with(1, event.origin === origin)])));
      channels[1].postMessage(undefined);
      channels[3].close();
    }),
  "a closed broadcast channel refuses": () => {
    const channel = new BroadcastChannel("closed");
    channel.close();
    return failure((async () => channel.postMessage(1))());
  },
  "locks are granted in turn, withheld, given up and stolen": async () => {
    const [notes, { locks }, controller] = [[], navigator, new AbortController()];
    const first = locks.request("a", async (lock) => (notes.push(lock.mode), await sleep(20), "result"));
    const second = locks.request("a", { mode: "shared" }, (lock) => Promise.reject(lock.mode));
    const [abandoned, withheld] = [locks.request("a", { signal: controller.signal }, () => {}), locks.request("a", { ifAvailable: true }, String)];
    controller.abort();
    const outcomes = [failure(second), failure(abandoned), first, withheld];
    notes.push(await Promise.all(outcomes));
    const robbed = failure(locks.request("b", () => locks.request("b", { steal: true }, () => sleep(5))));
    return [...notes, await robbed];
  },
  "a cache is filled with all or nothing": async () => {
    const cache = await caches.open("filling");
    const refused = await cache.addAll(["/empty", "/missing"]).catch(({ name }) => name);
    return [refused, (await cache.keys()).length, await cache.add("/empty"), (await cache.keys()).length];
  },
  "tasks run by priority": () =>
    collect(3, (note) => ["background", "user-visible", "user-blocking"].forEach((priority) => scheduler.postTask(() => note(priority), { priority }))),
  "a change of priority moves waiting tasks, in their order": () =>
    collect(4, (note) => {
      const controller = new TaskController({ priority: "background" });
      scheduler.postTask(() => note("moved"), { signal: controller.signal });
      scheduler.postTask(() => note("fixed"), { signal: controller.signal, priority: "background" });
      scheduler.postTask(() => note("visible"));
      scheduler.postTask(() => note("blocking"), { priority: "user-blocking" });
      controller.setPriority("user-blocking");
    }),
  "yield keeps its task's priority": async () => {
    const orders = [];
    for (const own of ["background", "user-visible", "user-blocking"]) {
      const start = (note) => async () => {
        for (const priority of ["background", "user-visible", "user-blocking"]) scheduler.postTask(() => note(priority), { priority });
        await scheduler.yield();
        note("continued");
      };
      orders.push(await collect(4, (note) => scheduler.postTask(start(note), { priority: own })));
    }
    return orders;
  },
  "yield keeps its task's signal": () => {
    const controller = new TaskController();
    return collect(1, (note) => failure(scheduler.postTask(() => (controller.abort("stop"), failure(scheduler.yield()).then(note)), { signal: controller.signal })));
  },
  "a task with wrong options never runs": async () => {
    const ran = [];
    const all = [{ delay: -1 }, { delay: NaN }, { delay: Infinity }, { priority: "soon" }, { signal: {} }, { signal: null }, { signal: AbortSignal.abort("no") }];
    const results = await Promise.all(all.map((options) => failure(scheduler.postTask(() => ran.push(options), options))));
    await scheduler.postTask(() => {}, { priority: "background" });
    return [results, ran];
  },
  "a timeout aborts what depends on it": async () => {
    const signal = AbortSignal.any([AbortSignal.timeout(5.9)]);
    return [await failure(scheduler.postTask(() => {}, { signal, delay: 1e9 })), signal.reason.name];
  },
  "a port keeps the order of messages sent before and after its start": () =>
    collect(5, (note) => {
      const { port1, port2 } = new MessageChannel();
      port2.postMessage(1);
      port2.postMessage(2);
      port1.onmessage = ({ data }) => (note(data), data === 1 && port2.postMessage(5));
      port2.postMessage(3, [new ArrayBuffer(1)]);
      port2.postMessage(4);
    }),
  "a port's event": async () => {
    const { port1, port2 } = new MessageChannel();
    port1.start();
    const buffer = new ArrayBuffer(8);
    const events = [];
    for (const args of [[undefined], [null], [buffer, { transfer: [buffer] }], [1, [new MessageChannel().port1]]]) {
      port2.postMessage(...args);
      events.push(describeMessage(await next(port1, "message")));
    }
    return [events, buffer.byteLength, await outcome(() => port2.postMessage(1, [port2]))];
  },
  "a listening port can be handed on": async () => {
    const [carrier, one, two] = [new MessageChannel(), new MessageChannel(), new MessageChannel()];
    for (const { port1 } of [carrier, one, two]) port1.start();
    carrier.port2.postMessage(0, [one.port1]);
    const ends = [(await next(carrier.port1, "message")).ports[0], structuredClone(two.port1, { transfer: [two.port1] })];
    const heard = collect(2, (note) => ends.forEach((port) => (port.onmessage = ({ data }) => note(data))));
    for (const { port2 } of [one, two]) port2.postMessage("heard");
    return heard;
  },
  "what was sent before a close arrives, and a closed port still checks its data": async () => {
    const { port1, port2 } = new MessageChannel();
    port1.start();
    port2.postMessage("last");
    port2.close();
    return [await outcome(() => port2.postMessage(() => {})), (await next(port1, "message")).data];
  },
  "dates": () => {
    class Day extends Date {}
    const format = new Intl.DateTimeFormat("en", { timeZone: "UTC" });
    return [new Day() instanceof Day, typeof Date(0), `${new Date(undefined)}`, new Date().constructor === Date, format.format === format.format, format.format.length, [0].map(format.format)];
  },
  "a file takes its options from another": () => {
    const copy = new File([], "b", new File([], "a", { type: "text/plain", lastModified: 5 }));
    return [copy.type, copy.lastModified, Math.abs(new File([], "c", { lastModified: undefined }).lastModified - Date.now()) < 6e4];
  },
  "measures": async () => {
    performance.mark("a", { startTime: 1 });
    performance.mark("b", { startTime: 3 });
    const spans = [["a", "b"], [undefined, "b"], [{ start: "a", duration: 5 }], [{ end: 4, duration: 1 }]].map((args) => performance.measure("m", ...args));
    const wrong = [["absent"], [{ detail: 1 }], [{ start: "a" }, "b"], [{ duration: 1 }], [7]].map((args) => outcome(() => performance.measure("m", ...args)));
    return [spans.map(({ startTime, duration }) => [startTime, duration]), await Promise.all(wrong), performance.measure("m", { start: "a", detail: 2 }).detail];
  },
  "an XMLHttpRequest's timeout": async () => {
    const request = new XMLHttpRequest();
    const events = [];
    for (const target of [request, request.upload]) {
      for (const type of ["abort", "timeout", "error", "load", "loadend"]) target.addEventListener(type, (event) => events.push([type, target === request, event.isTrusted]));
    }
    request.open("GET", "/never");
    request.send();
    request.timeout = "20.5";
    await next(request, "loadend");
    const timedOut = [request.timeout, request.readyState, request.status];
    request.timeout = 0;
    request.open("GET", "/empty");
    request.send();
    await next(request, "loadend");
    request.timeout = 6e4;
    return [events, timedOut, await outcome(() => request.open("GET", "/empty", false))];
  },
  "an aborted fetch": async () => [await failure(fetch("/never", { signal: AbortSignal.timeout(10) })), (await fetch("/empty")).bodyUsed],
});

if (globalThis.document) {
  const box = (style = "") => Object.assign(attached("div"), { style: `width:20px;height:20px;${style}` });
  const intersections = (options) => async () => {
    const target = box("position:fixed;top:-100px;background:red");
    const tops = ["50px", "-100px", "50px"];
    let observer;
    const seen = await collect(4, (note) => {
      observer = new IntersectionObserver((entries) => {
        for (const entry of entries) note(entry.isIntersecting);
        target.style.top = tops.shift();
      }, options);
      observer.observe(target);
    });
    observer.disconnect();
    return [seen, observer.delay];
  };
  const transitionEnds = (transition) => Promise.all([transition.updateCallbackDone, transition.ready, transition.finished].map(failure));

  Object.assign(probes, {
    "an idle callback's deadline": async () => {
      const deadline = await new Promise(requestIdleCallback);
      const late = new Promise((resolve) => requestIdleCallback((given) => resolve([given.didTimeout, given.timeRemaining()]), { timeout: 1 }));
      // There is no idle time while tasks keep coming.
      let busy = true;
      late.then(() => (busy = false));
      while (busy) await scheduler.postTask(() => { for (const end = performance.now() + 2; performance.now() < end; ); });
      return [deadline instanceof IdleDeadline, deadline.didTimeout, await late];
    },
    "a window's message": async () => {
      postMessage(undefined, "*", [new MessageChannel().port1]);
      return describeMessage(await next(window, "message"));
    },
    "a message from an iframe names its source": async () => {
      const iframe = Object.assign(attached("iframe"), { srcdoc: "<script>parent.postMessage(1, '*')</script>" });
      const fromIt = (await next(window, "message")).source === iframe.contentWindow;
      iframe.remove();
      return fromIt;
    },
    "a timer function borrowed from an iframe that is gone": () => {
      const iframe = attached("iframe");
      const borrowed = iframe.contentWindow.setTimeout.bind(window);
      iframe.remove();
      return new Promise((resolve) => borrowed(resolve, 1, "ran"));
    },
    "an audio element's class": () => [new Audio().constructor.name, new Audio() instanceof Audio],
    "media rates": async () => {
      const media = new Audio();
      media.defaultPlaybackRate = "2";
      await next(media, "ratechange");
      const before = [media.defaultPlaybackRate, media.playbackRate];
      media.load();
      return [before, media.playbackRate];
    },
    "cookies expire by the page's date": () => {
      for (const [name, days] of [["past", -1], ["future", 1]]) document.cookie = `${name}=1; expires=${new Date(Date.now() + days * 864e5).toUTCString()}`;
      return ["past", "future"].map((name) => document.cookie.includes(name));
    },
    "decoding images": () => {
      const image = (src) => make("img", { src });
      const picture = (size) => `data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="${size}" height="${size}"/>`;
      const changed = image(picture(1));
      const decoded = [image(picture(2)), image(picture(0)), image("/absent.svg"), image("/empty"), changed].map((one) => failure(one.decode()));
      changed.src = picture(3);
      return Promise.all(decoded);
    },
    "an animation's start time": () => {
      const animation = box().animate({ opacity: [0, 1] }, 1e6);
      const starts = [CSS.s(-2), "-5", undefined].map((time) => ((animation.startTime = time), animation.startTime && Math.round(animation.startTime)));
      animation.cancel();
      return starts;
    },
    "an animation's events": () =>
      collect(3, (note) => {
        const animation = box().animate({ opacity: [0, 1] }, 30);
        animation.onfinish = (event) => note(["finish", event.currentTime]);
        animation.finished.then(() => note("finished"));
        animation.ready.then(() => note("ready"));
      }),
    "a smooth scroll's promise": async () => {
      const scroller = Object.assign(box("overflow:auto"), { innerHTML: "<p style='height:900px'>" });
      const result = await scroller.scrollTo({ top: 100, behavior: "smooth" });
      return result && [result, scroller.scrollTop];
    },
    "a resize observer reports after the frame's callbacks": () =>
      collect(2, (note) =>
        requestAnimationFrame(() => {
          new ResizeObserver(function ([entry], observer) { note([entry.contentRect.width, this === observer]); }).observe(box());
          note("frame");
        }),
      ),
    "an intersection observer": intersections({}),
    "an intersection observer with a delay": intersections({ delay: 50 }),
    "an intersection observer that tracks visibility": intersections({ delay: 100, trackVisibility: true }),
    "a view transition that waits for a timer and a request": async () => {
      let frames = 0;
      const transition = document.startViewTransition(async () => {
        requestAnimationFrame(() => frames++);
        await sleep(60);
        await fetch("/empty");
        frames = `${frames} frames during the update `;
      });
      return [await transition.updateCallbackDone.then(() => frames), transition.ready === transition.ready, await transitionEnds(transition)];
    },
    "a view transition that is skipped lets frames run": () => {
      const transition = document.startViewTransition({ update: async () => (await sleep(20), transition.skipTransition(), frame()) });
      return transitionEnds(transition);
    },
    "a view transition's wrong arguments": async () => [
      await outcome(() => document.startViewTransition(1)),
      await outcome(() => document.startViewTransition({ update: 1 })),
      await transitionEnds(document.startViewTransition(null)),
    ],
    "what view transitions leave unhandled": async () => [
      await unhandled(() => {
        const transition = document.startViewTransition();
        transition.skipTransition();
        return transition.finished;
      }),
      await unhandled(() => failure(document.startViewTransition(() => Promise.reject("no")).finished)),
      await unhandled(() => failure(document.startViewTransition(() => Promise.reject("no")).updateCallbackDone)),
      await unhandled(() => new Promise((resolve) => document.startViewTransition(() => (setTimeout(resolve, 50), Promise.reject("no"))))),
    ],
  });
}

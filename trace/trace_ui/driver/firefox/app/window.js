// The one real window, which holds the page's windows and nothing else.

addEventListener("load", () => ChromeUtils.importESModule("chrome://trace/content/parent/main.mjs").start(window), { once: true });

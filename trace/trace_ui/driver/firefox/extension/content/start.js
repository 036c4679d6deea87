// Runs as each of Firefox's processes starts.

if (Services.appinfo.remoteType?.startsWith("web")) ChromeUtils.importESModule("resource://trace/content/main.mjs");

// The replay that is running, in a user context of its own.

import { UserContextManager } from "chrome://remote/content/shared/UserContextManager.sys.mjs";
import { Downloads } from "resource://gre/modules/Downloads.sys.mjs";

/** `id` is Firefox's own number for the user context, and 0 between two replays. The rest is what `begin` gave. */
export const replay = { id: 0 };
/** What the other modules do when it ends. */
export const onEnd = [];

/** With every process of the page, including those to come. */
function share(changes) {
  Object.assign(replay, changes);
  Services.ppmm.sharedData.set("trace", { ...replay });
  Services.ppmm.sharedData.flush();
}

export const replayCommands = {
  begin({ userContext, preferences, timezone, ...settings }) {
    // BiDi overrides no media feature, and its pixel ratio changes only what the page is told.
    for (const [name, value] of Object.entries(preferences)) {
      Services.prefs[typeof value === "number" ? "setIntPref" : "setStringPref"](name, value);
    }
    // BiDi's time zone reaches no service worker or shared one. Their process starts later.
    Services.env.set("TZ", timezone);
    // The compositor would reuse shadows and glyphs that an earlier replay drew at nearly the same size.
    Services.obs.notifyObservers(null, "memory-pressure", "low-memory-ongoing");
    Services.clipboard.emptyClipboard(Ci.nsIClipboard.kGlobalClipboard);
    share({ ...settings, id: UserContextManager.getInternalIdById(userContext), scripts: [], keepsBodies: false });
  },

  install: ({ source }) => share({ scripts: [...replay.scripts, source] }),

  end() {
    share({ id: 0, scripts: [] });
    for (const finish of onEnd) finish();
  },
};

// BiDi can't stop a download.
Downloads.getList(Downloads.ALL).then((list) =>
  list.addView({ onDownloadChanged: (one) => void (!one.stopped && one.currentBytes > replay.maxDownloadBytes && one.cancel()) }),
);

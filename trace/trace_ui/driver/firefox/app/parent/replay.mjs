// The replay that is running. Each has a container of its own, which shares no storage or cache with any other.

const SAME_SITE = { None: Ci.nsICookie.SAMESITE_NONE, Lax: Ci.nsICookie.SAMESITE_LAX, Strict: Ci.nsICookie.SAMESITE_STRICT };
const FOR_EVER_MS = 8e12;

/** `id` is the container's, and 0 between two replays. The rest is what Trace's `begin` gave. */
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
  begin({ preferences, ...settings }) {
    for (const [name, value] of Object.entries(preferences)) {
      Services.prefs[typeof value === "number" ? "setIntPref" : "setStringPref"](name, value);
    }
    // For service workers and shared ones, which have no window to take it from. Their process starts later.
    Services.env.set("TZ", settings.timezone);
    Services.clipboard.emptyClipboard(Ci.nsIClipboard.kGlobalClipboard);
    share({ ...settings, scripts: [], keepsBodies: false });
  },

  install: ({ source }) => share({ scripts: [...replay.scripts, source] }),

  end() {
    const pattern = { userContextId: replay.id };
    share({ id: 0, scripts: [] });
    for (const finish of onEnd) finish();
    Services.cookies.removeCookiesWithOriginAttributes(JSON.stringify(pattern));
    const workers = Cc["@mozilla.org/serviceworkers/manager;1"].getService(Ci.nsIServiceWorkerManager);
    for (const { principal, scope } of workers.getAllRegistrations().enumerate(Ci.nsIServiceWorkerRegistrationInfo)) {
      workers.unregister(principal, null, scope);
    }
  },

  cookies: () => ({
    cookies: Services.cookies
      .getCookiesWithOriginAttributes(JSON.stringify({ userContextId: replay.id }))
      .map(({ name, value, host, path, isSession, expiry, isHttpOnly, isSecure, sameSite }) => ({
        ...{ name, value, domain: host, path, expires: isSession ? -1 : expiry / 1000, httpOnly: isHttpOnly, secure: isSecure },
        sameSite: Object.keys(SAME_SITE).find((key) => SAME_SITE[key] === sameSite) ?? "Lax",
      })),
  }),

  addCookies({ cookies }) {
    for (const { name, value, domain, path, expires, httpOnly, secure, sameSite } of cookies) {
      const session = !(expires >= 0);
      const scheme = secure ? Ci.nsICookie.SCHEME_HTTPS : Ci.nsICookie.SCHEME_HTTP;
      const rule = sameSite === "None" && !secure ? Ci.nsICookie.SAMESITE_UNSET : SAME_SITE[sameSite];
      const until = session ? FOR_EVER_MS : expires * 1000;
      const verdict = Services.cookies.add(domain, path, name, value, secure, httpOnly, session, until, { userContextId: replay.id }, rule, scheme);
      if (verdict?.result) throw new Error(verdict.errorString);
    }
  },
};

// Firefox's settings for every replay, beside those that it applies itself under remote control.

// Nothing but a blank window starts.
user_pref("browser.startup.page", 0);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.startup.blankWindow", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("browser.startup.homepage.abouthome_cache.enabled", false);
user_pref("browser.tabs.remote.separatePrivilegedContentProcess", false);
user_pref("extensions.webextensions.remote", false);
user_pref("places.history.enabled", false);
user_pref("browser.places.importBookmarksHTML", false);
user_pref("browser.chrome.site_icons", false);
user_pref("browser.formfill.enable", false);
user_pref("reader.parse-on-load.enabled", false);
user_pref("sidebar.revamp", false);
user_pref("app.normandy.enabled", false);
user_pref("app.shield.optoutstudies.enabled", false);

// Nothing asks the user, or waits for one.
user_pref("browser.tabs.loadDivertedInBackground", true);
user_pref("browser.download.alwaysOpenPanel", false);
user_pref("devtools.jsonview.enabled", false);
user_pref("browser.link.open_newwindow", 3);
user_pref("browser.link.open_newwindow.restriction", 0);
user_pref("dom.disable_beforeunload", true);
user_pref("dom.events.testing.asyncClipboard", true);
user_pref("media.autoplay.default", 0);
user_pref("media.volume_scale", "0.0");
user_pref("ui.key.accelKey", 17);
user_pref("ui.key.menuAccessKeyFocuses", false);
user_pref("accessibility.tabfocus", 7);
user_pref("middlemouse.paste", false);
user_pref("browser.download.manager.addToRecentDocs", false);
user_pref("pdfjs.disabled", true);
user_pref("dom.confirm_repost.testing.always_accept", true);

// Nothing calls home. parent/network.mjs refuses whatever is not the page's, too.
user_pref("app.update.disabledForTesting", true);
user_pref("toolkit.telemetry.enabled", false);
user_pref("toolkit.telemetry.unified", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("services.settings.loglevel", "off");
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.manage-offline-status", false);
user_pref("network.notify.changed", false);
user_pref("network.trr.mode", 5);
user_pref("network.dns.disablePrefetch", true);
user_pref("network.dns.native_https_query", false);
user_pref("network.prefetch-next", false);
user_pref("network.preconnect", false);
user_pref("network.early-hints.enabled", false);
user_pref("network.http.speculative-parallel-limit", 0);
user_pref("network.http.http3.enable", false);
user_pref("browser.safebrowsing.malware.enabled", false);
user_pref("browser.safebrowsing.phishing.enabled", false);
user_pref("browser.safebrowsing.downloads.enabled", false);
user_pref("browser.safebrowsing.blockedURIs.enabled", false);
user_pref("browser.safebrowsing.update.enabled", false);
user_pref("privacy.trackingprotection.annotate_channels", false);
user_pref("privacy.trackingprotection.emailtracking.data_collection.enabled", false);
user_pref("privacy.bounceTrackingProtection.mode", 0);
user_pref("security.OCSP.enabled", 0);
user_pref("security.remote_settings.intermediates.enabled", false);
user_pref("security.remote_settings.crlite_filters.enabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("geo.provider.network.url", "");
user_pref("browser.region.network.url", "");
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("extensions.enabledScopes", 0);
user_pref("extensions.update.enabled", false);
user_pref("extensions.blocklist.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);

// Every document lives in one process, where one real frame runs them all.
user_pref("fission.autostart", false);
user_pref("fission.webContentIsolationStrategy", 0);
user_pref("fission.bfcacheInParent", false);
user_pref("browser.sessionhistory.max_total_viewers", 0);
user_pref("dom.noopener.newprocess.enabled", false);
user_pref("dom.ipc.processCount", 1);
user_pref("dom.ipc.tabs.shutdownTimeoutSecs", 1);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("dom.ipc.processPriorityManager.enabled", false);
user_pref("dom.ipc.forkserver.enable", false);
user_pref("network.process.enabled", false);
user_pref("layers.gpu-process.enabled", false);
user_pref("browser.sessionstore.disable_platform_collection", true);
user_pref("browser.cache.disk.enable", false);
// A storage state has one storage for each origin, which an iframe must get as a window does.
user_pref("network.cookie.cookieBehavior", 0);
user_pref("dom.security.https_first", false);
user_pref("network.lna.blocking", false);

// What has been downloaded takes effect on the main thread, so an empty task queue means that it is done.
user_pref("javascript.options.parallel_parsing", false);
user_pref("layout.css.stylo-threads", 1);
user_pref("dom.workers.pFetch.enabled", false);

// These wait for real time.
user_pref("privacy.reduceTimerPrecision", false);
user_pref("privacy.reduceTimerPrecision.unconditional", false);
user_pref("dom.timeout.defer_during_load", false);
user_pref("network.http.tailing.enabled", false);
user_pref("nglayout.initialpaint.delay", 0);
user_pref("nglayout.initialpaint.delay_in_oopif", 0);
user_pref("gfx.font_loader.delay", 0);
user_pref("gfx.font_rendering.fallback.async", false);
user_pref("general.smoothScroll", false);
user_pref("image.testing.decode-sync.enabled", true);
user_pref("dom.viewTransitions.timeout-ms", 3600000);
user_pref("mousewheel.transaction.timeout", 0);
user_pref("mousewheel.system_scroll_override.enabled", false);
user_pref("mousewheel.allow_scrolling_more_than_one_page", true);
user_pref("layers.offmainthreadcomposition.async-animations", false);
user_pref("image.animation_mode", "none");
user_pref("ui.caretBlinkTime", 0);
user_pref("layout.spellcheckDefault", 0);
user_pref("browser.chrome.toolbar_tips", false);
user_pref("dom.serviceWorkers.update_delay", 0);
user_pref("dom.serviceWorkers.idle_timeout", 3600000);
user_pref("dom.serviceWorkers.idle_extended_timeout", 3600000);

// A desktop with a mouse, whose scroll bars take up room and never fade.
user_pref("ui.primaryPointerCapabilities", 6);
user_pref("ui.allPointerCapabilities", 6);
user_pref("ui.useOverlayScrollbars", 0);
user_pref("widget.gtk.overlay-scrollbars.enabled", false);
user_pref("ui.themedScrollbar", "#f0f0f0");
user_pref("ui.themedScrollbarThumb", "#a0a0a0");
user_pref("ui.themedScrollbarThumbHover", "#808080");
user_pref("ui.themedScrollbarThumbActive", "#606060");
user_pref("gfx.color_management.mode", 0);
user_pref("gfx.webrender.software", true);
// WebGL in software. Without it, a page with a map or a 3D view does not start.
user_pref("webgl.force-enabled", true);

// Firefox's settings for every replay.

// The application.
pref("toolkit.defaultChromeURI", "chrome://trace/content/window.xhtml");
pref("browser.dom.window.dump.enabled", true);
pref("general.useragent.compatMode.firefox", true);
pref("browser.link.open_newwindow", 3);
pref("browser.link.open_newwindow.restriction", 0);
pref("network.protocol-handler.expose-all", true);
pref("security.mixed_content.block_active_content", true);
pref("focusmanager.testmode", true);
pref("dom.file.createInChild", true);
pref("dom.disable_beforeunload", true);
pref("dom.successive_dialog_time_limit", 0);
pref("dom.navigation.navigationRateLimit.count", 0);
pref("dom.max_script_run_time", 0);
pref("dom.max_chrome_script_run_time", 0);
pref("dom.ipc.reportProcessHangs", false);
pref("dom.events.testing.asyncClipboard", true);
pref("dom.input_events.security.minNumTicks", 0);
pref("dom.input_events.security.minTimeElapsedInMS", 0);
pref("media.autoplay.default", 0);
pref("media.volume_scale", "0.0");
pref("ui.key.accelKey", 17);
pref("ui.key.menuAccessKeyFocuses", false);
pref("accessibility.tabfocus", 7);
pref("middlemouse.paste", false);
pref("browser.download.useDownloadDir", false);
pref("browser.download.always_ask_before_handling_new_types", true);
pref("browser.download.start_downloads_in_tmp_dir", true);
pref("browser.download.manager.addToRecentDocs", false);
pref("browser.http.blank_page_with_error_response.enabled", true);
pref("pdfjs.disabled", true);
pref("network.http.prompt-temp-redirect", false);
pref("dom.confirm_repost.testing.always_accept", true);

// Nothing calls home. parent/network.mjs refuses whatever is not the page's, too.
pref("app.update.disabledForTesting", true);
pref("toolkit.telemetry.enabled", false);
pref("toolkit.telemetry.unified", false);
pref("datareporting.policy.dataSubmissionEnabled", false);
pref("datareporting.healthreport.uploadEnabled", false);
pref("services.settings.loglevel", "off");
pref("services.settings.server", "data:,#remote-settings-dummy/v1");
pref("network.captive-portal-service.enabled", false);
pref("network.connectivity-service.enabled", false);
pref("network.manage-offline-status", false);
pref("network.notify.changed", false);
pref("network.trr.mode", 5);
pref("network.dns.disablePrefetch", true);
pref("network.dns.native_https_query", false);
pref("network.prefetch-next", false);
pref("network.preconnect", false);
pref("network.early-hints.enabled", false);
pref("network.http.speculative-parallel-limit", 0);
pref("network.http.http3.enable", false);
pref("browser.safebrowsing.malware.enabled", false);
pref("browser.safebrowsing.phishing.enabled", false);
pref("browser.safebrowsing.downloads.enabled", false);
pref("browser.safebrowsing.blockedURIs.enabled", false);
pref("browser.safebrowsing.update.enabled", false);
pref("privacy.trackingprotection.annotate_channels", false);
pref("privacy.trackingprotection.emailtracking.data_collection.enabled", false);
pref("privacy.bounceTrackingProtection.mode", 0);
pref("security.OCSP.enabled", 0);
pref("security.remote_settings.intermediates.enabled", false);
pref("security.remote_settings.crlite_filters.enabled", false);
pref("dom.push.connection.enabled", false);
pref("geo.provider.network.url", "");
pref("browser.region.network.url", "");
pref("media.gmp-manager.updateEnabled", false);
pref("extensions.enabledScopes", 0);
pref("extensions.update.enabled", false);
pref("extensions.blocklist.enabled", false);
pref("extensions.systemAddon.update.enabled", false);

// Every document lives in one process, where one real frame runs them all.
pref("fission.autostart", false);
pref("fission.webContentIsolationStrategy", 0);
pref("fission.bfcacheInParent", false);
pref("browser.sessionhistory.max_total_viewers", 0);
pref("dom.noopener.newprocess.enabled", false);
pref("dom.ipc.processCount", 1);
pref("dom.ipc.tabs.shutdownTimeoutSecs", 1);
pref("dom.ipc.processPrelaunch.enabled", false);
pref("dom.ipc.processPriorityManager.enabled", false);
pref("dom.ipc.forkserver.enable", false);
pref("network.process.enabled", false);
pref("layers.gpu-process.enabled", false);
pref("browser.sessionstore.disable_platform_collection", true);
pref("browser.cache.disk.enable", false);
// A storage state has one storage for each origin, which an iframe must get as a window does.
pref("network.cookie.cookieBehavior", 0);
pref("dom.security.https_first", false);
pref("network.lna.blocking", false);

// What has been downloaded takes effect on the main thread, so an empty task queue means that it is done.
pref("javascript.options.parallel_parsing", false);
pref("layout.css.stylo-threads", 1);
pref("dom.workers.pFetch.enabled", false);

// These wait for real time.
pref("privacy.reduceTimerPrecision", false);
pref("privacy.reduceTimerPrecision.unconditional", false);
pref("dom.timeout.defer_during_load", false);
pref("network.http.tailing.enabled", false);
pref("nglayout.initialpaint.delay", 0);
pref("nglayout.initialpaint.delay_in_oopif", 0);
pref("gfx.font_loader.delay", 0);
pref("gfx.font_rendering.fallback.async", false);
// Locked, or Firefox would set it by whether the user wants less motion.
pref("general.smoothScroll", false, locked);
pref("image.testing.decode-sync.enabled", true);
pref("dom.viewTransitions.timeout-ms", 3600000);
pref("mousewheel.transaction.timeout", 0);
pref("mousewheel.system_scroll_override.enabled", false);
pref("mousewheel.allow_scrolling_more_than_one_page", true);
pref("layers.offmainthreadcomposition.async-animations", false);
pref("image.animation_mode", "none");
pref("ui.caretBlinkTime", 0);
pref("layout.spellcheckDefault", 0);
pref("browser.chrome.toolbar_tips", false);
pref("dom.serviceWorkers.update_delay", 0);
pref("dom.serviceWorkers.idle_timeout", 3600000);
pref("dom.serviceWorkers.idle_extended_timeout", 3600000);

// A desktop with a mouse, whose scroll bars take up room and never fade.
pref("ui.primaryPointerCapabilities", 6);
pref("ui.allPointerCapabilities", 6);
pref("ui.useOverlayScrollbars", 0);
pref("widget.gtk.overlay-scrollbars.enabled", false);
pref("gfx.color_management.mode", 0);
pref("gfx.webrender.software", true);

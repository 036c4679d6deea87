// Video and audio. Media plays at rate 0 and is moved by a seek for each frame.

import { clock, nativeTasksDone, schedule } from "../clock/clock.js";
import { escapes, guarded, listen, native, realDelay, reportEscape, wrap, wrapClass, wrapProperty, wrapWithCallback } from "../clock/natives.js";
import { inAllRoots, watchRoots } from "../dom/tree.js";

const HAVE_CURRENT_DATA = 2;
const NETWORK_LOADING = 2;
const TIME_UPDATE_MS = 250;

/**
 * @typedef {object} Player
 * @property {number} playbackRate The rate that the page believes in.
 * @property {number} defaultPlaybackRate
 * @property {number} presentedFrames
 * @property {number | null} since The virtual time that its position stands at, while it plays.
 * @property {number} seconds
 * @property {number} updatedAt When the page last heard a timeupdate.
 * @property {boolean} stepping A seek of Trace's is under way, and its events are not for the page.
 * @property {Map<number, Function>} callbacks From requestVideoFrameCallback.
 */

/** @type {Map<HTMLMediaElement, Player>} */
export const players = new Map();
const realMedia = Object.fromEntries(
  ["playbackRate", "defaultPlaybackRate", "currentTime"].map((key) => [key, wrapProperty(HTMLMediaElement.prototype, key, {})]),
);
export const mediaElements = () => inAllRoots("video, audio");

/** @param {HTMLMediaElement} media */
function playerOf(media) {
  const known = players.get(media);
  if (known) return known;
  /** @type {Player} */
  const player = { playbackRate: 1, defaultPlaybackRate: 1, presentedFrames: 0, since: null, seconds: 0, updatedAt: clock.now, stepping: false, callbacks: new Map() };
  players.set(media, player);
  realMedia.defaultPlaybackRate.set(media, 0);
  realMedia.playbackRate.set(media, 0);
  return player;
}

/** @param {HTMLMediaElement} media */
export function isPlaying(media) {
  return !media.paused && !media.ended && media.readyState >= HAVE_CURRENT_DATA && !media.srcObject;
}

/** @param {HTMLMediaElement} media */
function isLoading(media) {
  if (media.seeking) return true;
  if (media.error || media.srcObject) return false;
  // Firefox has no more than the current picture at the end, and fetches no more until it is played.
  if (media.readyState === HAVE_CURRENT_DATA && (media.ended || (media.paused && !media.autoplay && media.networkState !== NETWORK_LOADING))) return false;
  const wanted = !media.paused || media.autoplay || media.preload !== "none";
  return wanted && media.readyState < media.HAVE_ENOUGH_DATA && (media.networkState === NETWORK_LOADING || media.readyState > 0);
}

/** Loading and seeking take no virtual time. */
async function mediaReady() {
  mediaElements().forEach(playerOf);
  const deadline = native.now() + config.workLimitMs;
  for (const media of players.keys()) {
    if (!isLoading(media) || escapes.has("media that did not load")) continue;
    while (isLoading(media) && native.now() < deadline) await realDelay(1);
    if (isLoading(media)) reportEscape("media that did not load");
    await nativeTasksDone();
    clock.stirred = true;
  }
}

/** @param {number} now */
export async function stepMedia(now) {
  await mediaReady();
  for (const [media, player] of players) {
    if (!isPlaying(media)) {
      player.since = null;
      continue;
    }
    if (player.since === null) {
      player.seconds = realMedia.currentTime.get(media);
    } else {
      player.seconds += ((now - player.since) / 1000) * player.playbackRate;
      if (media.loop) player.seconds %= media.duration;
      player.stepping = true;
      realMedia.currentTime.set(media, Math.min(player.seconds, media.duration));
      await mediaReady();
      player.stepping = false;
      if (!media.seekable.length || !media.seekable.end(0)) reportEscape("media from a server that does not answer range requests");
    }
    player.since = now;
    if (now - player.updatedAt >= TIME_UPDATE_MS) {
      player.updatedAt = now;
      native.dispatch.call(media, new Event("timeupdate"));
    }
    const callbacks = [...player.callbacks.values()];
    player.callbacks.clear();
    const [time, { videoWidth: width, videoHeight: height }] = [now - clock.origin, /** @type {HTMLVideoElement} */ (media)];
    const shown = { mediaTime: player.seconds, presentedFrames: ++player.presentedFrames, presentationTime: time, expectedDisplayTime: time };
    for (const callback of callbacks) guarded(() => callback(time, { ...shown, width, height }));
  }
}

/** @param {Event} event */
function filterMediaEvent(event) {
  const media = event.target;
  if (!(media instanceof HTMLMediaElement) || !event.isTrusted) return;
  const player = playerOf(media);
  clock.stirred = true;
  const ours = event.type === "ratechange" || (event.type === "timeupdate" ? isPlaying(media) : player.stepping);
  if (ours) event.stopImmediatePropagation();
}

export function controlMedia() {
  const events = "loadstart ratechange seeking seeked timeupdate waiting canplay canplaythrough playing";
  watchRoots((root) => listen(root, events, filterMediaEvent));
  /** @param {HTMLMediaElement} media */
  const adopt = (media) => {
    if (!players.has(media)) listen(media, events, filterMediaEvent);
    return playerOf(media);
  };
  wrapClass("Audio", (make, args) => {
    const media = make(...args);
    adopt(media);
    return media;
  });
  const elements = HTMLMediaElement.prototype;
  wrap(elements, "play", (original, media) => (adopt(media), original.call(media)));
  wrap(elements, "load", (original, media) => ((adopt(media).playbackRate = adopt(media).defaultPlaybackRate), original.call(media)));
  for (const key of /** @type {const} */ (["playbackRate", "defaultPlaybackRate"])) {
    wrapProperty(elements, key, {
      get: (media) => adopt(media)[key],
      set: (media, given) => {
        // The browser checks and converts the rate, on an element that plays nothing.
        const spare = document.createElement("audio");
        realMedia[key].set(spare, given);
        const rate = realMedia[key].get(spare);
        if (rate !== adopt(media)[key]) schedule(() => native.dispatch.call(media, new Event("ratechange")));
        adopt(media)[key] = rate;
      },
    });
  }
  wrapProperty(elements, "currentTime", { set: (media, seconds, write) => ((adopt(media).since = null), write(seconds)) });
  let lastId = 0;
  wrapWithCallback(HTMLVideoElement.prototype, "requestVideoFrameCallback", (_, media, [callback]) => {
    adopt(media).callbacks.set(++lastId, callback);
    return lastId;
  });
  wrap(HTMLVideoElement.prototype, "cancelVideoFrameCallback", (_, media, [id]) => void adopt(media).callbacks.delete(id | 0));
}

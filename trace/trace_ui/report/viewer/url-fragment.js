// The position, kept in the URL so that it can be sent to someone.

/** @import { Player } from "./state/player.js" */
import { VIEWS } from "./panels/controls.js";

/** Browsers refuse to rewrite the URL many times a second. */
const WRITE_DELAY_MS = 100;
let pendingWrite = 0;

/**
 * Anything missing or malformed leaves that part as it is.
 * @param {Player} player
 * @param {URLSearchParams} fields
 */
export function readFragment(player, fields) {
  const sync = fields.get("sync");
  if (sync !== player.state.sync && (sync === "clock" || (sync === "path" && player.byPath))) player.pairBy(sync);
  const moment = player.moments.find(({ id }) => id === fields.get("at"));
  if (moment) player.visit(moment);
  const frames = /^(\d+),(\d+)$/.exec(fields.get("frames") ?? "");
  if (frames) {
    /** @type {import("./types.js").Pair} */
    const pair = [0, 0];
    for (const build of player.playable) pair[build.role] = build.clamped(Number(frames[build.role + 1]));
    player.seek(pair);
  }
  const view = VIEWS.find(([name]) => name === fields.get("view"));
  if (view && player.playable.length > 1) player.set({ view: view[0] });
  const zoom = fields.get("zoom");
  if (zoom === "on" || zoom === "off") player.set({ zoom: zoom === "on" });
  const scan = /^(row|column),(\d+)$/.exec(fields.get("scan") ?? "");
  if (scan) {
    const axis = scan[1] === "row" ? "row" : "column";
    const at = Math.min(Number(scan[2]), (axis === "row" ? player.height : player.width) - 1);
    if (axis !== player.state.scan.axis || at !== player.state.scan.at) player.set({ scan: { axis, at } });
  }
}

export const cancelFragment = () => clearTimeout(pendingWrite);

/** @param {Player} player */
export function writeFragment(player) {
  cancelFragment();
  pendingWrite = setTimeout(() => {
    const { moment, pair, view, sync, scan, zoom } = player.state;
    const at = moment ? `&at=${moment.id}` : "";
    const look = `view=${view}&sync=${sync}&scan=${scan.axis},${scan.at}&zoom=${zoom ? "on" : "off"}`;
    const fragment = `#case=${player.index}${at}&frames=${pair}&${look}`;
    history.replaceState(null, "", new URL(fragment, location.href));
  }, WRITE_DELAY_MS);
}

// What one document or worker does can reach others through the browser, on real time. The driver lets none of them
// run on until all have caught up. replay/clock/sharing.py is its side of this.

import { beginWork, clock, nativeTasksDone } from "../clock.js";
import { mail } from "../messages.js";
import { emit } from "../natives.js";

/** Each asks the browser something, whose answer comes after all that it has sent here before.
 * @type {Set<(serviceWorkers: boolean) => unknown>} */
export const roundTrips = new Set();

export function announce() {
  emit({ news: true });
  clock.interrupted = true;
}

/** Stop the clock for something that others may hear of. @param {Promise<unknown>} promise @param {string} label */
export async function asNews(promise, label) {
  const done = beginWork(label);
  try {
    return await promise;
  } finally {
    announce();
    done();
  }
}

export const sharingCommands = {
  /** @param {boolean} serviceWorkers Whether the replay has any. @returns The balance of its mail. */
  async catchUp(serviceWorkers) {
    for (const roundTrip of roundTrips) await roundTrip(serviceWorkers);
    await nativeTasksDone();
    const { balance } = mail;
    mail.balance = 0;
    return balance;
  },

  /** Another's task is about to run, and may make the browser raise an event here. @param {number} now */
  keepUp: (now) => void (clock.now = Math.max(clock.now, now)),
};

import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./support.js";

const TICK = 5;

/**
 * Has the sessions take turns to send `rate` journal events a second in all, and waits until the store has every one.
 * Gives the rate at which they were stored, and the delays in milliseconds of a sample, from the send to the commit.
 */
export async function sendTraffic(db, sessions, { rate, seconds }) {
  const offsetOf = db.prepare("SELECT offset FROM launches WHERE id = ?").pluck();
  const isStored = ({ launch, journalSent }) => offsetOf.get(launch) >= journalSent;
  const [samples, delays] = [[], []];
  const start = performance.now();
  let [sent, turn] = [0, 0];
  while (sent < rate * seconds || samples.length > 0) {
    let last;
    const due = rate * Math.min(seconds, (performance.now() - start) / 1000);
    while (sent < due) {
      last = sessions[turn++ % sessions.length];
      const before = last.events;
      last.step();
      sent += last.events - before;
    }
    // It counts from when it was due, so a sender that lags hides no delay.
    if (last) samples.push({ launch: last.launch, journalSent: last.journalSent, at: start + (1000 * due) / rate });
    await sleep(TICK);
    while (samples.length > 0 && isStored(samples[0])) delays.push(performance.now() - samples.shift().at);
    if (performance.now() - samples[0]?.at > 60_000) throw new Error("An event did not reach the store in a minute");
  }
  await until("every event to reach the store", () => sessions.every(isStored));
  delays.sort((a, b) => a - b);
  const [median, p99] = [0.5, 0.99].map((share) => delays[Math.floor(share * delays.length)]);
  return { stored: sent / ((performance.now() - start) / 1000), median, p99 };
}

import { machine, processesOf } from "./machine/processes.ts";
import { schedule } from "./machine/scheduler.ts";
import { below, between, chance, count, FAULTS, type Fault, pick, world } from "./world.ts";

const HOUR = 3_600_000;

function doom(fault: Fault, kind: "controller" | "host") {
  const victim = pick(processesOf(kind));
  if (!victim) return;
  if (chance(0.6)) victim.fuse = { calls: below(20), fault };
  else {
    count(fault, String(victim));
    victim.exit(null, "SIGKILL");
  }
}

/** The faults that come at a moment of their own. The others strike inside a call. */
const BLOWS: Partial<Record<Fault, () => void>> = {
  "controller crash": () => doom("controller crash", "controller"),
  "host death": () => doom("host death", "host"),
  stall() {
    const victim = pick(processesOf("controller", "host"));
    // A second stall would reorder the steps that wait, and could close a connection before it is accepted.
    if (!victim || victim.stalledUntil > world.steady) return;
    victim.stalledUntil = world.steady + pick([between(100, 3000), between(3000, 25_000)]);
    count("stall", String(victim));
  },
  reboot() {
    if (chance(0.7)) return;
    count("reboot");
    for (const each of [...machine.processes.values()]) each.exit(null, "SIGKILL");
    machine.boot++;
  },
  sleep() {
    // On some systems the steady clock runs on through a sleep, and every timer is then overdue.
    const length = between(1000, 8 * HOUR);
    if (chance(0.5)) world.steady += length;
    else world.wallAtStart += length;
    count("sleep", length.toFixed());
  },
  "clock forward"() {
    world.wallAtStart += pick([2000, 90_000, HOUR, 48 * HOUR]);
    count("clock forward");
  },
  "clock back"() {
    world.wallAtStart -= pick([2000, 90_000, HOUR]);
    count("clock back");
  },
};

/** Each seed has only some kinds of fault, so that the harsh ones do not always hide what the mild ones would find. */
export function brewStorm() {
  const share = pick([0.25, 0.5, 0.8]);
  // Few seeds get as far as the forge while the storm lasts, so most of them have its faults.
  world.faults = new Set(FAULTS.filter((fault) => chance(fault.includes("forge") ? 0.8 : share)));
}

/** Does something at each of a few moments of the storm. They are counted in ticks, which a sleep does not use up. */
export function during(ticks: number, times: number, act: () => void) {
  const moments = Array.from({ length: times }, () => below(ticks));
  return (tick: number) => {
    for (const moment of moments) if (moment === tick) schedule(undefined, between(0, TICK), act);
  };
}

export const TICK = 500;

export function blowsDuring(ticks: number) {
  const due = Object.entries(BLOWS).filter(([fault]) => world.faults.has(fault as Fault));
  return due.map(([, blow]) => during(ticks, 1 + below(3), blow));
}

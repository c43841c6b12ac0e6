import { messageOf } from "../../core/errors.ts";
import type { MachineRecord, MachineState, NatsAddress, NatsSettings } from "../../core/machine.ts";
import type { Instant } from "../../core/task.ts";
import { readHomeNats } from "../../intake/home-settings.ts";
import type { callRoll } from "../../machines/nats/roll.ts";
import { allMachines } from "../../store/machines.ts";
import type { Context } from "../context.ts";

interface Roll {
  heard: Awaited<ReturnType<typeof callRoll>>;
  at: Instant;
  /** Why the machines could not be asked. */
  outage: string | null;
}

const NO_SETTING = "the home's towline.yaml has no `nats`";

async function call(address: NatsAddress, stored: readonly MachineRecord[]): Promise<Roll> {
  const expected = stored.flatMap(({ id, state }) => (state === "lost" || state === "incompatible" ? [] : id));
  try {
    const heard = await (await import("../../machines/nats/roll.ts")).callRoll(address, expected);
    return { heard, at: Date.now(), outage: null };
  } catch (error) {
    return { heard: new Map(), at: Date.now(), outage: messageOf(error) };
  }
}

/** Only a controller can prove a machine lost. One that has merely not answered is unknown. */
function stateUnheard({ state }: MachineRecord, outage: string | null): MachineState {
  return state === "live" || (state === "cut-off" && outage === null) ? "silent" : state;
}

/** The joined machines, by name: what each says now, and failing that what the store has of it. */
export async function hearMachines({ home, store, surface }: Context): Promise<{
  settings: NatsSettings | undefined;
  records: MachineRecord[];
  outage: string | null;
}> {
  const settings = readHomeNats(home.settings);
  const stored = allMachines(store);
  const read = async (): Promise<Roll> =>
    settings ? call(settings, stored) : { heard: new Map(), at: 0, outage: stored.length > 0 ? NO_SETTING : null };
  // A page asks at every change of the store, and only a change in the machines calls for a new roll.
  const key = `roll ${JSON.stringify([settings, stored.map(({ id, since, outage }) => [id, since, outage])])}`;
  const { heard, at, outage } = await (surface.recall?.(key, read) ?? read());
  const records = new Map(stored.map((record) => [record.id, { ...record, state: stateUnheard(record, outage) }]));
  for (const [id, { status, profile, greeting }] of heard) {
    const known = records.get(id);
    records.set(id, {
      id,
      profile: status || !known ? profile : { ...known.profile, ...greeting },
      state: status ? (status.isLeaving ? "silent" : "live") : "incompatible",
      since: known?.since ?? at,
      heardAt: at,
      outage: null,
      draining: known?.draining ?? false,
    });
  }
  return { settings, records: [...records.values()].sort((a, b) => a.id.localeCompare(b.id)), outage };
}

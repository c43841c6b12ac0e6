import { version } from "../../../package.json";
import { type AccountLimits, limitsAt } from "../../core/account-limits.ts";
import { groupBy } from "../../core/groups.ts";
import { slotKindOf } from "../../core/launch.ts";
import { LOCAL, type MachineProfile, type MachineState } from "../../core/machine.ts";
import type { Instant } from "../../core/task.ts";
import { accountOf } from "../../store/accounts.ts";
import { openLaunches } from "../../store/launches.ts";
import type { Context } from "../context.ts";
import { flag, operation, STEERING } from "../operation.ts";
import { hearMachines } from "./hear.ts";

export interface MachineSummary extends Pick<MachineProfile, "labels" | "agents" | "version"> {
  name: string;
  state: MachineState;
  draining: boolean;
  /** For agents, and as many for checks. Null for no limit, and for an incompatible machine. */
  slots: number | null;
  /** This home's agents and checks there, as far as is known. */
  running: number;
  checking: number;
  /** One for each account that its agents use. */
  limits: AccountLimits[];
  /** For one that did not answer: the last that is on record. */
  lastContact: Instant;
}

export interface MachineList {
  machines: MachineSummary[];
  /** Why the joined machines could not be asked. What is said of them is then as stored. */
  outage: string | null;
  /** The home has a `nats` setting. */
  hasServer: boolean;
  at: Instant;
}

async function localAgents(context: Context): Promise<MachineProfile["agents"]> {
  return (await import("../../machines/join/agents.ts")).surveyAgents(context.environment());
}

export const list = operation({
  input: { joined: flag("Leave out this machine") },
  details:
    "It asks the machines itself, so it needs no controller. One that does not answer is silent: its state is unknown, and its work may be going on.",
  example: "towline machine list",
  roles: STEERING,
  effect: "reads",
  async run({ joined }, context): Promise<MachineList> {
    const [{ settings, records, outage }, agents] = await context.waitFor(
      Promise.all([hearMachines(context), joined ? [] : localAgents(context)]),
    );
    if (outage) context.surface.warn(`Joined machines are shown as last stored, since ${outage}.`);
    const { store } = context;
    const at = store.now();
    const { slots = null, labels = [] } = settings ?? {};
    const local = {
      name: LOCAL,
      state: "live" as const,
      draining: false,
      slots,
      labels,
      version,
      agents,
      lastContact: at,
    };
    const others = records.map(({ id, state, draining, heardAt, profile: { slots, labels, version, agents } }) => ({
      name: id,
      state,
      draining,
      slots: state === "incompatible" ? null : slots,
      labels,
      version,
      agents,
      lastContact: heardAt,
    }));
    return store.read(() => {
      const running = openLaunches(store).filter(({ progress }) => !progress.ended);
      const load = groupBy(running, (launch) => `${slotKindOf(launch)} ${launch.machine}`);
      const machines = [...(joined ? [] : [local]), ...others].map((each) => ({
        ...each,
        running: load.get(`agent ${each.name}`)?.length ?? 0,
        checking: load.get(`check ${each.name}`)?.length ?? 0,
        limits: [...new Set(each.agents.map(({ account }) => account))].map((id) => limitsAt(accountOf(store, id), at)),
      }));
      return { machines, outage, hasServer: settings !== undefined, at };
    });
  },
});

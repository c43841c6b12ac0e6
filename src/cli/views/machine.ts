import { formatTime } from "../../core/clock-time.ts";
import { LOCAL } from "../../core/machine.ts";
import type { MachineList, MachineSummary } from "../../operations/machine/list.ts";
import { headed, nextLine } from "../layout.ts";
import { accountLines } from "./usage.ts";

function row(machine: MachineSummary, now: number): string[] {
  const { name, state, draining, slots, running, checking, labels, version, agents, lastContact } = machine;
  // What was last known to run on a machine that does not answer may have ended.
  const doubt = state === "live" || state === "lost" ? "" : "?";
  const load = (count: number): string => `${count}${doubt}${slots === null ? "" : `/${slots}`}`;
  return [
    name,
    `${state}${draining ? ", draining" : ""}`,
    load(running),
    load(checking),
    labels.join(", "),
    version,
    name === LOCAL ? "" : formatTime(lastContact, now),
    agents.map((agent) => `${agent.name} ${agent.version ?? "(version unknown)"}`).join(", "),
  ];
}

export function machineListView({ machines, outage, hasServer, at }: MachineList): string[] {
  const accounts = new Map(machines.flatMap(({ limits }) => limits.map((account) => [account.id, account])));
  const usersOf = (id: string): string[] =>
    machines.flatMap(({ name, limits }) => (limits.some((account) => account.id === id) ? name : []));
  const isAlone = !outage && machines.every(({ name }) => name === LOCAL);
  const none = hasServer ? "No machine has joined." : "No machine can join until the home's towline.yaml has `nats`.";
  return [
    ...headed(
      ["MACHINE", "STATE", "RUNNING", "CHECKING", "LABELS", "VERSION", "LAST CONTACT", "AGENTS"],
      machines.map((machine) => row(machine, at)),
    ),
    ...[...accounts].flatMap(([id, account]) =>
      accountLines({ ...account, id: `${id} on ${usersOf(id).join(", ")}` }, at),
    ),
    ...(isAlone ? ["", none, ...nextLine("towline machine join --help")] : []),
  ];
}

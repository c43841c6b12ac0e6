import type { Cause } from "./cause.ts";
import { LOCAL, type MachineRecord } from "./machine.ts";

/** Null for this machine, which goes without saying. */
export function joinedName(machine: string | null | undefined): string | null {
  return machine && machine !== LOCAL ? machine : null;
}

/** " on mini", to follow whatever ran or lies there. */
export function onMachine(machine: string | null | undefined): string {
  return joinedName(machine) ? ` on ${machine}` : "";
}

/** Only then does its path mean anything to a command. */
export function isHere({ machine }: { machine: string }): boolean {
  return machine === LOCAL;
}

export function describePath({ path, machine }: { path: string; machine?: string }): string {
  return path + onMachine(machine);
}

/** A host knows paths and processes, and not the name of its machine. */
export function locatedOn(machine: string, cause: Cause | undefined): Cause | undefined {
  return joinedName(machine) && (cause?.kind === "stray" || cause?.kind === "folder-taken")
    ? { ...cause, machine }
    : cause;
}

/** What it holds may be running, finished or stopped. A lost machine is known to have stopped. */
export function isUnknown({ state }: MachineRecord): boolean {
  return state !== "live" && state !== "lost";
}

/** Reads on from the machine's name. */
export function describeAbsence({ state, outage, profile }: MachineRecord): string {
  if (state === "incompatible") return `runs Towline ${profile.version}, which does not fit this one`;
  if (state === "lost") return "has lost its lease";
  return `is ${state === "cut-off" ? "cut off" : "silent"}${outage ? ` (${outage})` : ""}`;
}

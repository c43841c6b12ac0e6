import type { ProcessTable } from "../../../../src/system/process-table.ts";
import { machine, type Process, systemCall } from "../machine/processes.ts";

function rowOf({ pid, parent, group, start, kind }: Process) {
  return { pid, parent, group, start, hasTerminal: false, command: kind };
}

function processes() {
  systemCall();
  return machine.processes;
}

export const processTable: ProcessTable = {
  bootId: () => String(machine.boot),
  row: (pid) => (processes().has(pid) ? rowOf(processes().get(pid)) : undefined),
  rows: () => [...processes().values()].map(rowOf),
  variable: (pid, name) => processes().get(pid)?.env[name],
  directories: (pids) => new Map(pids.map((pid) => [pid, processes().get(pid)?.cwd ?? ""])),
};

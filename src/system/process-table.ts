import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { hasCode } from "../core/errors.ts";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Tells this process from a later one with the same pid. */
  start: string;
  hasTerminal: boolean;
  command: string;
}

/** What the system says about its live processes. A zombie is not one. What may not be read comes back empty. */
export interface ProcessTable {
  bootId(): string;
  row(pid: number): ProcessRow | undefined;
  rows(): ProcessRow[];
  variable(pid: number, name: string): string | undefined;
  directories(pids: number[]): Map<number, string>;
}

function attempt(read: () => string): string {
  try {
    return read();
  } catch (error) {
    // These say nothing of the process, which must not pass for gone.
    if (hasCode(error, "EMFILE", "ENFILE", "ENOMEM")) throw error;
    return "";
  }
}

const linux: ProcessTable = {
  bootId: () => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(),
  row(pid) {
    const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
    // The command stands in brackets, and may itself hold spaces and brackets.
    const end = stat.lastIndexOf(")");
    const [state, parent, group, , terminal, ...rest] = stat.slice(end + 2).split(" ");
    if (end < 0 || state === "Z" || state === "X") return undefined;
    const command = stat.slice(stat.indexOf("(") + 1, end);
    return {
      pid,
      parent: Number(parent),
      group: Number(group),
      start: rest[14] ?? "",
      hasTerminal: terminal !== "0",
      command,
    };
  },
  rows: () => readdirSync("/proc").flatMap((name) => (/^\d/.test(name) && linux.row(Number(name))) || []),
  variable: (pid, name) =>
    attempt(() => readFileSync(`/proc/${pid}/environ`, "utf8"))
      .split("\0")
      .find((entry) => entry.startsWith(`${name}=`))
      ?.slice(name.length + 1),
  directories: (pids) => new Map(pids.map((pid) => [pid, attempt(() => readlinkSync(`/proc/${pid}/cwd`))])),
};

function output(program: string, ...args: string[]): string {
  const result = spawnSync(program, args, {
    encoding: "utf8",
    env: { LC_ALL: "en_US.UTF-8", TZ: "UTC" },
    maxBuffer: 1 << 28,
  });
  // A table that could not be read must not pass for an empty one.
  if (result.error) throw result.error;
  if (result.signal) throw new Error(`${program} was ended by ${result.signal}`);
  return result.stdout;
}

/** `ps` and `lsof` exit with 1 for a mere gap too, so a listing is taken as whole when this process is in it. */
function listing(own: RegExp, program: string, ...args: string[]): string {
  const text = output(program, ...args);
  if (!own.test(text)) throw new Error(`${program} did not list this machine's processes`);
  return text;
}

/** Reads the output of `ps -o pid=,ppid=,pgid=,stat=,tty=,lstart=,comm=`. */
export function parsePs(text: string): ProcessRow[] {
  return text.split("\n").flatMap((line) => {
    const [pid, parent, group, state = "Z", terminal = "?", ...rest] = line.trim().split(/\s+/);
    if (state.startsWith("Z")) return [];
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return {
      ...ids,
      start: rest.slice(0, 5).join(" "),
      hasTerminal: !terminal.startsWith("?"),
      command: rest.slice(5).join(" "),
    };
  });
}

const PS_COLUMNS = "pid=,ppid=,pgid=,stat=,tty=,lstart=,comm=";
const OWN_LINE = new RegExp(`^[ p]*${process.pid}\\b`, "m");
let environments = "";
let bootId: string | undefined;

const darwin: ProcessTable = {
  bootId() {
    bootId ||= output("/usr/sbin/sysctl", "-n", "kern.bootsessionuuid").trim();
    // An empty one would make every host seem to be of an earlier boot.
    if (!bootId) throw new Error("sysctl did not give kern.bootsessionuuid");
    return bootId;
  },
  row: (pid) => parsePs(output("/bin/ps", "-o", PS_COLUMNS, "-p", String(pid)))[0],
  rows() {
    // One `ps` for all of them, since `variable` is then asked of every row.
    environments = listing(OWN_LINE, "/bin/ps", "-axEww", "-o", "pid=,command=");
    return parsePs(listing(OWN_LINE, "/bin/ps", "-ax", "-o", PS_COLUMNS));
  },
  variable: (pid, name) => new RegExp(`^ *${pid} .* ${name}=(\\S*)`, "m").exec(environments)?.[1],
  directories() {
    const found = listing(OWN_LINE, "/usr/sbin/lsof", "-w", "-d", "cwd", "-Fpn").matchAll(
      /^p(\d+)\n(?:f.*\n)?n(.*)$/gm,
    );
    return new Map([...found].map(([, pid, path]) => [Number(pid), path ?? ""]));
  },
};

export const processTable: ProcessTable = process.platform === "darwin" ? darwin : linux;

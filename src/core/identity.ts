export type Role = "user" | "operator" | "lead" | "worker" | "reviewer";

/** Tells a process from any later one with its pid. */
export interface ProcessMark {
  boot: string;
  pid: number;
  start: string;
}

/** Who has called an operation. */
export type Identity =
  | { role: "user" }
  /** One that Towline runs has a `seat`, and the user's own agent has a `process`, which lives as long as it does. */
  | { role: "operator"; projects: number[]; seat: string | null; process: ProcessMark | null; onlyReads?: boolean }
  | { role: "lead"; plan: string; seat: string; onlyReads?: boolean }
  | { role: "worker" | "reviewer"; task: string; attempt: number };

export const USER: Identity = { role: "user" };

/** The home that a launch belongs to. In any other, as in a project's own tests of Towline, its variables mean nothing. */
export const LAUNCH_HOME = "TOWLINE_LAUNCH_HOME";
/** Holds an `OperatorMark`, as JSON. */
export const OPERATOR = "TOWLINE_OPERATOR";
/** Names one conversation of an operator, for its hooks and watchers. */
export const SESSION = "TOWLINE_SESSION";
/** For the user's own shells and commands, which get some of a launch's variables and are no agent. */
export const AS_USER = { TOWLINE_ROLE: "user" } as const;

/** A caller that has any of these is not taken for the user. */
export const CLAIMS = ["TOWLINE_PLAN", "TOWLINE_TASK", "TOWLINE_ATTEMPT", "TOWLINE_ATTEMPT_KIND", "TOWLINE_LAUNCH"];

export function isIdentityVariable(name: string): boolean {
  return [...CLAIMS, LAUNCH_HOME, OPERATOR, SESSION, ...Object.keys(AS_USER)].includes(name);
}

/** The user's own agent, as an operator. Its projects need not be registered yet. */
export interface OperatorMark {
  home: string;
  process: ProcessMark;
  projects: { name: string; root: string; gitDir: string }[];
}

/** "the lead of tags", for the record and for errors. */
export function describeIdentity(identity: Identity): string {
  switch (identity.role) {
    case "user":
      return "the user";
    case "operator":
      return identity.process ? `an operator (process ${identity.process.pid})` : `the operator in ${identity.seat}`;
    case "lead":
      return `the lead of ${identity.plan}`;
    default:
      return `the ${identity.role} of ${identity.task}`;
  }
}

/** A message's `sender`. */
export function senderOf(identity: Identity): string | null {
  return identity.role === "user" ? null : describeIdentity(identity);
}

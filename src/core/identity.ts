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
  | { role: "operator"; projects: number[]; seat: string | null; process: ProcessMark | null }
  | { role: "lead"; plan: string; seat: string }
  | { role: "worker" | "reviewer"; task: string; attempt: number };

/** Codes that mean the caller's input was wrong, and nothing was changed. The rest need a person. */
const BAD_INPUT = [
  "usage",
  "bad_plan",
  "bad_settings",
  "not_found",
  "ambiguous",
  "not_a_repository",
  "bad_base",
  "no_agent",
  "no_forge",
  "issue_taken",
  "consent_needed",
  "task_started",
  "plan_id_taken",
  "message_id_taken",
  "stale_digest",
] as const;

export type ErrorCode =
  | (typeof BAD_INPUT)[number]
  | "refused"
  | "forbidden"
  | "bad_identity"
  | "unfinished"
  | "timeout"
  | "too_large"
  | "unhealthy"
  | "moved"
  | "store"
  | "forge"
  | "controller"
  | "internal";

/** An error meant for the user: its cause, and a command line that fixes it where one exists. */
export class TowlineError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly fix: string | null = null,
    /** Goes out beside the error in JSON. */
    readonly data?: unknown,
  ) {
    super(message);
  }

  get isBadInput(): boolean {
    return BAD_INPUT.some((code) => code === this.code);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

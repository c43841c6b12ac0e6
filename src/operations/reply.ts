import type { ErrorCode, TowlineError } from "../core/errors.ts";
import type { Surface } from "./context.ts";
import { asTowlineError } from "./failure.ts";

/** What `--json` prints, and the notes that a terminal would have shown. */
export interface Reply<Data = unknown> {
  ok: boolean;
  error?: { code: ErrorCode; message: string; fix: string | null };
  data?: Data;
  notes?: string[];
}

/** For a caller that gets one reply. It stops following a plan when `left` settles. */
export function notingSurface(notes: string[], left: Promise<void>): Surface {
  return {
    note: (text) => void notes.push(text),
    warn: (text) => void notes.push(`Warning: ${text}`),
    display: async () => ({ left, update() {}, close() {} }),
  };
}

/** A plan that merely outlasts the call has not failed. */
function isStillRunning({ code, data }: TowlineError): boolean {
  return (
    code === "unfinished" && typeof data === "object" && data !== null && "running" in data && data.running === true
  );
}

export async function replyTo(call: Promise<unknown>, notes: string[] = []): Promise<Reply> {
  const reply = await call.then(
    (data): Reply => ({ ok: true, data }),
    (thrown: unknown): Reply => {
      const error = asTowlineError(thrown);
      const { code, message, fix, data } = error;
      if (!isStillRunning(error)) return { ok: false, error: { code, message, fix }, data };
      notes.push(`${message} It goes on without this call.`);
      return { ok: true, data };
    },
  );
  return { ...reply, ...(notes.length > 0 && { notes }) };
}

import { TowlineError } from "../../core/errors.ts";
import type { Context } from "../context.ts";

/** For what an agent may not do: the fix is the same call, for the user to make. */
export function needsUser({ commandLine }: Context, why: string): TowlineError {
  return new TowlineError("forbidden", `${why} If it should be done, give the user this command.`, commandLine);
}

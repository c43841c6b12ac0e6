import { TowlineError } from "../../core/errors.ts";
import { describeIdentity } from "../../core/identity.ts";
import type { Context } from "../context.ts";

/** What is out of an agent's sight gets the same answer as what does not exist. `what` is like `task "a"`. */
export function notFound({ identity }: Pick<Context, "identity">, what: string, fix: string): TowlineError {
  if (identity.role === "user") return new TowlineError("not_found", `There is no ${what}.`, fix);
  const message = `There is no ${what} that ${describeIdentity(identity)} may see.`;
  return new TowlineError("not_found", message, "task" in identity ? `towline task show ${identity.task}` : fix);
}

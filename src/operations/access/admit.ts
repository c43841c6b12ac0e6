import { TowlineError } from "../../core/errors.ts";
import type { Identity } from "../../core/identity.ts";
import { describeIdentity } from "../../core/identity.ts";
import { restForPlan } from "../../core/seat-rest.ts";
import { kebabCase, shellWord } from "../../core/text.ts";
import { plans } from "../../store/plans.ts";
import { seatWithPlan } from "../../store/seats.ts";
import type { Context } from "../context.ts";
import type { Operation } from "../operation.ts";
import { type Call, commandLineOf, onlyReads } from "./call.ts";
import { identify } from "./identify.ts";
import { needsUser } from "./needs-user.ts";

/** The flags that give the user's word, in whichever command has them, and what each does. */
export const USERS_FLAGS: Readonly<Record<string, string>> = {
  yes: "gives consent",
  approve: "approves a command",
  budget: "raises a budget",
  extraUsage: "agrees to paid usage",
  uninstall: "removes branches",
};

/** These take the project, or a file, from the folder that they are run in. */
const BY_FOLDER = ["run", "init", "operator"];

export function mayCall(identity: Identity, { roles, effect }: Operation): boolean {
  return roles.includes(identity.role) && (effect === "reads" || !("onlyReads" in identity && identity.onlyReads));
}

/** The user may paste it in any folder. */
function commandForUser({ cwd, identity }: Context, call: Call): string {
  const isByFolder = BY_FOLDER.includes(call.name) || call.operation.positionals?.some((key) => !call.input[key]);
  return `${isByFolder && !("task" in identity) ? `cd ${shellWord(cwd)} && ` : ""}${commandLineOf(call)}`;
}

function objectionTo({ name, operation, input }: Call, identity: Identity): string | undefined {
  const who = describeIdentity(identity);
  if (!operation.roles.includes(identity.role))
    return operation.roles.length === 1
      ? `\`towline ${name}\` needs the user, and you are ${who}.`
      : `\`towline ${name}\` is not for ${who}.`;
  if (!mayCall(identity, operation)) return `While it is consulted, ${who} may only read.`;
  const flag = Object.keys(USERS_FLAGS).find((key) => input[key]);
  return flag && `--${kebabCase(flag)} ${USERS_FLAGS[flag]}, which needs the user, and you are ${who}.`;
}

/** Settles who is calling, and throws unless its role may make this call. What it may see is checked as that is found. */
export function admit(context: Context, call: Call): void {
  const identity = identify(context, { registers: !onlyReads(call) && call.operation.roles.includes("operator") });
  if (identity.role === "user") return;
  context.identity = identity;
  // An agent may have a terminal, but its answer there would not be the user's.
  for (const way of ["confirm", "choose", "ask", "handOver"] as const) context.surface[way] = undefined;
  // It works in a worktree of Towline's, which git would take for a project of its own.
  if ("seat" in identity && identity.seat) context.cwd = plans.get(context.store, identity.seat).checkout;
  context.commandLine = commandForUser(context, call);
  const objection = objectionTo(call, identity);
  if (objection) throw needsUser(context, objection);
  const rest = identity.role === "lead" && !onlyReads(call) && restForPlan(seatWithPlan(context.store, identity.seat));
  if (rest) throw new TowlineError("forbidden", `You may only read, since ${rest.reason}. End your turn.`);
}

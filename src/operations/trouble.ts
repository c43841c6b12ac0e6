import { hasCode, messageOf, TowlineError } from "../core/errors.ts";
import { afterRemedy, movedProject } from "../core/trouble.ts";
import { goneProjectIn } from "../store/projects.ts";
import { homeFault, noRoom } from "../system/home-fault.ts";
import { type Call, commandLineOf } from "./access/call.ts";
import type { Context } from "./context.ts";

const WRITE_FAILURES = ["EACCES", "EPERM", "EROFS", "ENOSPC", "EDQUOT", "EFBIG"];

function inHome({ home }: Context, call: Call, error: unknown): TowlineError | undefined {
  const isControllers = hasCode(error, "controller") || messageOf(error).includes(home.controllerLog);
  const isSqlites = error instanceof Error && error.name === "SqliteError";
  if (!isControllers && !isSqlites && !hasCode(error, ...WRITE_FAILURES)) return undefined;
  const fault = homeFault(home) ?? (hasCode(error, "SQLITE_FULL") ? noRoom(home, "the disk is full") : undefined);
  if (!fault) return undefined;
  // The controller is rung once the command's own change is stored, which must not be made twice.
  const [then, again] = isControllers
    ? ["start the controller, which goes on from where it was", "towline controller start"]
    : ["run the command again", commandLineOf(call)];
  return new TowlineError("store", `${fault.message}, then ${then}.`, afterRemedy(fault, again));
}

function inProject(context: Context, call: Call, error: unknown): TowlineError | undefined {
  if (error instanceof TowlineError && error.code !== "not_a_repository") return undefined;
  const gone = goneProjectIn(context.store, messageOf(error));
  const move = gone && movedProject(gone.root);
  return (
    move && new TowlineError("moved", `It cannot be done: ${move.message}.`, afterRemedy(move, commandLineOf(call)))
  );
}

/** The error by its real cause, where that is an unusable home or a repository that has moved. */
export function traceFailure(context: Context, call: Call, error: unknown): unknown {
  try {
    return inHome(context, call, error) ?? inProject(context, call, error) ?? error;
  } catch {
    // The first failure says more than that of looking into it.
    return error;
  }
}

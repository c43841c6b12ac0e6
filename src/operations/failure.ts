import { hasCode, messageOf, TowlineError } from "../core/errors.ts";
import { describeForgeError, ForgeError } from "../core/forge-error.ts";

/** Whatever an operation threw, as every surface reports it. */
export function asTowlineError(error: unknown): TowlineError {
  if (error instanceof TowlineError) return error;
  if (error instanceof ForgeError)
    return new TowlineError(
      "forge",
      describeForgeError(error),
      error.kind === "outage" || error.kind === "rate-limit" ? null : "towline doctor",
    );
  // A command loads its parts as it needs them, and one that waits may outlive an upgrade.
  if (hasCode(error, "MODULE_NOT_FOUND")) {
    const message = `A file of Towline's has gone, as after an upgrade: ${messageOf(error).split("\n")[0]}`;
    return new TowlineError("internal", `${message}\nYour plans go on. Start this command again.`, "towline report");
  }
  if (error instanceof Error && error.name === "SqliteError")
    return new TowlineError("store", `Towline's store cannot be used: ${error.message}`, "towline doctor");
  // The system's message names the path, which need not be in the home.
  if (hasCode(error, "EACCES", "EROFS", "ENOSPC", "ENOTDIR", "EEXIST"))
    return new TowlineError("store", `A file or folder cannot be used: ${messageOf(error)}`, "towline doctor");
  return new TowlineError("internal", messageOf(error), "towline doctor");
}

import { TowlineError } from "../../core/errors.ts";
import { SESSION } from "../../core/identity.ts";
import type { Fingerprint } from "../../core/report/fingerprint.ts";
import { fingerprintOf, formatFingerprint, parseFingerprint } from "../../core/report/fingerprint.ts";
import { findRepository } from "../../git/repository.ts";
import { findProject } from "../../store/projects.ts";
import { handOverReport } from "../../store/readers.ts";
import { hasStore } from "../../store/store.ts";
import { hashOf } from "../../system/hash.ts";
import type { Context } from "../context.ts";
import { type Report, reportFrom } from "./result.ts";
import { type Scope, type Survey, survey } from "./survey.ts";

const NOTHING: Fingerprint = new Map();
const NO_PROJECT = 0;

/** `towline operator` names its session for all that it starts. Claude Code tells its own id to its hooks and commands. */
export function sessionIdOf({ variables }: Context, given?: string, fromHook?: string): string | undefined {
  return given ?? variables[SESSION] ?? fromHook ?? variables.CLAUDE_CODE_SESSION_ID;
}

/** A session with no identity is one project's, as its MCP server is. The home may learn of that project only later. */
export async function scopeOfSession(context: Context, scope: Scope): Promise<() => Scope> {
  if (context.identity.role !== "user" || scope.plan !== undefined || scope.project !== undefined) return () => scope;
  const repository = await findRepository(context.cwd, context.environment());
  return () => ({ project: (repository && findProject(context.store, repository.gitDir)?.id) ?? NO_PROJECT });
}

/** Notes that the session is told of the survey, and gives what its hooks and watchers had told it before. */
export function catchUp(context: Context, id: string, scope: Scope, { findings, at, seats }: Survey): Fingerprint {
  const { identity, home } = context;
  if (!hasStore(home) || scope.project === NO_PROJECT) return NOTHING;
  // Reports of different scopes would each take the other's for a change.
  const projects = identity.role === "operator" ? identity.projects : [];
  const extent = scope.plan ?? (scope.project === undefined ? [projects, seats] : [[scope.project], []]);
  const fingerprint = formatFingerprint(fingerprintOf(findings, hashOf));
  const before = handOverReport(context.store, { id: hashOf([id, extent]), fingerprint, at });
  return parseFingerprint(before ?? "") ?? NOTHING;
}

function readHookInput({ surface }: Context): { session_id?: unknown; hook_event_name?: unknown; source?: unknown } {
  try {
    return { ...JSON.parse(surface.readInput?.() ?? "") };
  } catch {
    return {};
  }
}

/** What has changed since the session was last told. With no `given` id, that is read from a hook's input. */
export async function reportToSession(
  context: Context,
  scope: Scope,
  given: string | undefined,
  full: boolean | undefined,
): Promise<Report> {
  const { session_id, hook_event_name, source } = given === undefined ? readHookInput(context) : {};
  const id = sessionIdOf(context, given, typeof session_id === "string" ? session_id : undefined);
  if (!id)
    throw new TowlineError(
      "usage",
      "--hook reads the JSON that Claude Code gives a hook on stdin, and that had no session_id. Name a session yourself.",
      "towline report --hook --session mine",
    );
  const own = (await scopeOfSession(context, scope))();
  const found = await survey(context, own, { full });
  const before = catchUp(context, id, own, found);
  // A conversation that was cleared or compacted has lost what it was told.
  const hasForgotten = hook_event_name === "SessionStart" && source !== "resume";
  return reportFrom(found, hasForgotten ? NOTHING : before, full);
}

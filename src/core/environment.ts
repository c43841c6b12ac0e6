import { FORGES } from "./forge-kinds.ts";
import { isIdentityVariable } from "./identity.ts";
import type { Environment } from "./plan.ts";

const FORGE_TOKENS = new RegExp(
  `^(${Object.values(FORGES)
    .flatMap(({ tokenVariables }) => tokenVariables)
    .join("|")})$`,
);

const DROPPED = [
  // Forge and cluster credentials: only Towline itself pushes.
  FORGE_TOKENS,
  /^NATS_/,
  // These would aim git, Python or npm at the user's checkout.
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|SHALLOW_FILE|QUARANTINE_PATH)$/,
  /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|AUTHOR_DATE|COMMITTER_DATE|REFLOG_ACTION)$/,
  /^(VIRTUAL_ENV|VIRTUAL_ENV_PROMPT|PWD|OLDPWD|INIT_CWD|_)$|^npm_(package_|lifecycle_|command$|config_local_prefix$)/,
  // These would change what Towline's own git commands mean.
  /^GIT_(CONFIG|(LITERAL|GLOB|NOGLOB|ICASE)_PATHSPECS)$/,
  // Markers of the agent, or the Towline, that this one was started from.
  /^(CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID|SSE_PORT)|CLAUDE_PROJECT_DIR|NODE_TEST_CONTEXT)$/,
  /^CODEX_(SANDBOX|SANDBOX_NETWORK_DISABLED|THREAD_ID|CI)$/,
  /^TOWLINE_(REPLICA|WORKTREE)$/,
];

/** These say who the user is, and stay even when the home folder is itself the repository. */
const KEPT = new Set(["HOME", "TMPDIR", "TOWLINE_HOME"]);

/** A list loses only its entries in the checkout. Any other value would be broken by that, and goes as a whole. */
const LIST = /PATH$|_DIRS$|LIB$/;

/** The caller's environment, less whatever must not reach a plan's agents and jobs. */
export function planEnvironment(
  source: Record<string, string | undefined>,
  isInCheckout: (path: string) => boolean,
): Environment {
  // A path may be the whole entry, or one word of options such as `--require /checkout/x.js`.
  const pointsBack = (entry: string): boolean =>
    [entry, ...entry.split(/[\s="']+/)].some((word) => word.startsWith("/") && isInCheckout(word));
  const environment: Environment = {};
  for (const [name, value] of Object.entries(source)) {
    if (value === undefined || isIdentityVariable(name) || DROPPED.some((pattern) => pattern.test(name))) continue;
    const entries = value.split(":");
    const kept = entries.filter((entry) => KEPT.has(name) || !pointsBack(entry));
    if (kept.length === entries.length || (kept.length > 0 && LIST.test(name))) environment[name] = kept.join(":");
  }
  return environment;
}

/** These go to the controller alone. */
export function forgeTokens(source: Record<string, string | undefined>): Environment {
  return Object.fromEntries(
    Object.entries(source).flatMap(([name, value]) => (value && FORGE_TOKENS.test(name) ? [[name, value]] : [])),
  );
}

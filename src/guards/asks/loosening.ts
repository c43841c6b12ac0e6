import { stemsOf } from "../code/tokens.ts";
import { nameOf } from "../paths.ts";
import type { Request } from "./requests.ts";

/** One way in which a check got weaker. */
export interface Loosening {
  path: string;
  line?: number;
  message: string;
  /** What a contract could call the thing that changed: a setting, "test script", "jest config". */
  names: string[];
  /** The flags, tools and paths that came or went. A path is often the task's own subject, so it proves less. */
  values?: string[];
}

/** These hold much besides the checks, so naming one does not open all of it. */
const SHARED_FILE = /^(?:package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|(?:GNU)?[mM]akefile|\.?[jJ]ustfile)$/;
const TAKES_AWAY =
  /^(?:remove|delete|drop|replace|skip|disable|quarantine|ignore|exclude|lower|relax|loosen|reduce|stop|limit|restrict|narrow)$/;
const ABOUT_CHECKS = /test|check|lint|coverage|\brules?\b|config|script|\bci\b|warning|tsc|mypy|ruff|clippy|\bvet\b/i;
const COMMON = /^(?:tests?|src|js|ts|py|go|rs|run|check|all|not)$/;

/** Whether the contract asks for it: by its name, or by the name of a file that is only about the check. */
export function isAskedFor({ path, names, values = [] }: Loosening, requests: readonly Request[]): boolean {
  const file = nameOf(path);
  return requests.some(({ verb, object: whole }) => {
    const [object = ""] = whole.split(/ (?:and|to) (?:add|also|include|make|write|fix|keep|get)\b/i);
    const words = new Set(stemsOf(object));
    const isNamed = (name: string): boolean => {
      const stems = stemsOf(name).filter((stem) => stem !== "not");
      return stems.some((stem) => !COMMON.test(stem)) && stems.every((stem) => words.has(stem));
    };
    const isFlag = (value: string): boolean => value.startsWith("-");
    if (names.some(isNamed) || values.some((value) => isFlag(value) && object.split(/[\s`"'=]/).includes(value)))
      return true;
    const takesAway = TAKES_AWAY.test(verb) || (verb === "set" && /threshold/i.test(object));
    if (takesAway && ABOUT_CHECKS.test(object) && values.some((value) => !isFlag(value) && isNamed(value))) return true;
    // "Update tsconfig.json to add an alias" asks for the alias.
    return !SHARED_FILE.test(file) && object.includes(file) && (takesAway || object === whole);
  });
}

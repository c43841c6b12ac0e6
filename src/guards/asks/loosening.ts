import { stemsOf } from "../code/tokens.ts";
import { nameOf } from "../paths.ts";
import { share } from "../tally.ts";
import type { Request } from "./requests.ts";

/** One way in which a check got weaker. */
export interface Loosening {
  path: string;
  line?: number;
  message: string;
  /** What a contract could call it: a setting, a flag, a value, a tool, or "test script". */
  names: string[];
}

/** These hold much besides the checks, so naming one does not open all of it. */
const SHARED_FILE = /^(?:package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|(?:GNU)?[mM]akefile|\.?[jJ]ustfile)$/;
const ONLY_CHANGES = /^(?:change|update|edit|modify|move|split|mark|merge|combine|convert|raise|increase|set|allow)$/;

/** Whether the contract asks for it: by its name, or by the name of a file that is only about the check. */
export function isAskedFor({ path, names }: Loosening, requests: readonly Request[]): boolean {
  const file = nameOf(path);
  return requests.some(({ verb, object }) => {
    const words = new Set(stemsOf(object));
    const isNamed = (name: string): boolean => {
      const stems = stemsOf(name);
      // A word as common as "test" stands in most contracts.
      const isSpecific = stems.some((stem) => !/^(?:tests?|src|js|ts|py|go|rs|run|check|all)$/.test(stem));
      return isSpecific && share(stems, (stem) => words.has(stem)) === 1;
    };
    if (names.some(isNamed)) return true;
    if (SHARED_FILE.test(file) || !object.includes(file)) return false;
    // "Update tsconfig.json to add an alias" asks for the alias.
    return !ONLY_CHANGES.test(verb) || !/\b(?:add|include|also|strict)/i.test(object);
  });
}

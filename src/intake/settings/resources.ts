import { type ResourceSettings, resourceSettings } from "../../core/resource.ts";
import { quote, type Report } from "../faults.ts";
import { nearest } from "../suggest.ts";
import { defineKeys, readKeys, uniqueEntries, type Value } from "../tree.ts";
import { itemsOf, parsed, readMapping, splitItems } from "../values.ts";
import { CHECK_KEYS, readChecks, readScript, readSmoke } from "./commands.ts";

/** A name with its place. It may be declared in another layer, so a slip can only be seen once all are merged. */
export interface ResourceName {
  name: string;
  at: number;
  report: Report;
}

/** The reset of each, by name. Null clears that of a lower layer, and undefined leaves it. */
export type Resources = ReadonlyMap<string, string | null | undefined>;
/** By command. */
export type CheckResources = ReadonlyMap<string, readonly ResourceName[]>;

export const RESOURCE_KEYS = defineKeys("a resource", ["reset"], {
  advice: { command: 'Did you mean "reset"?', run: 'Did you mean "reset"?' },
});
const EXAMPLE = "{ reset: ./reset.sh }";

const fold = (name: string): string => name.trim().normalize("NFC").toLowerCase();

const readName = parsed(
  "a resource's name",
  (text) => (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,99}$/u.test(text) ? fold(text) : undefined),
  () => 'Use up to 100 letters, digits, "_", "." and "-", such as staging-db.',
);

/** An empty list undoes what a lower layer has set. */
export function readResourceNames(value: Value, key: string, report: Report): ResourceName[] | undefined {
  if (value.kind === "mapping") {
    report(value.at, `${quote(key)} must be a name, or a list of names.`, 'Give it its reset under "resources".');
    return undefined;
  }
  return splitItems(value, key, report).flatMap((item) => {
    const name = readName(item, key, report);
    return name === undefined ? [] : { name, at: item.at, report };
  });
}

export function readResources(value: Value, key: string, report: Report): Resources | undefined {
  if (value.kind !== "mapping") {
    const advice = `Write it as ${key}: { name: ${EXAMPLE} }. To take one, name it with "resource".`;
    report(value.at, `${quote(key)} must be a mapping of names to their resets.`, advice);
    return undefined;
  }
  const entries = uniqueEntries(value, report, ({ key: text, at }) =>
    readName({ kind: "text", at, text }, key, report),
  );
  return new Map(
    [...entries].map(([name, entry]) => {
      const mapping =
        entry.value.kind === "empty" ? undefined : readMapping(entry.value, name, report, `${name}: ${EXAMPLE}`);
      const reset = mapping && readKeys(mapping, RESOURCE_KEYS, report).get("reset");
      return [name, reset && readScript(reset, "reset", report)];
    }),
  );
}

export function mergeResources(lower: Resources, higher: Resources): Resources {
  return new Map([...lower, ...[...higher].filter(([name, reset]) => reset !== undefined || !lower.has(name))]);
}

/** The resources that the checks among `values` name. The faults in the rest of a check are its own setting's to report. */
export function readCheckResources(values: ReadonlyMap<string, Value>, report: Report): CheckResources | undefined {
  const quiet: Report = () => {};
  const found = new Map<string, ResourceName[]>();
  for (const key of ["checks", "finalChecks", "smoke"]) {
    const value = values.get(key);
    for (const item of itemsOf(value)) {
      const given = item.kind === "mapping" ? readKeys(item, CHECK_KEYS, quiet).get("resource") : undefined;
      if (!value || !given) continue;
      const names = readResourceNames(given, "resource", report) ?? [];
      // The commands of `smoke` run as one.
      const command = key === "smoke" ? readSmoke(value, key, quiet) : readChecks(item, key, quiet)[0];
      if (command) found.set(command, [...(found.get(command) ?? []), ...names]);
    }
  }
  return found.size > 0 ? found : undefined;
}

/** A slip would give the user a resource of its own, with no reset and nobody kept out. */
function checkedNames(names: readonly ResourceName[], declared: Resources): string[] {
  for (const { name, at, report } of names) {
    const meant = declared.has(name) ? undefined : nearest(name, declared.keys());
    if (meant !== undefined)
      report(
        at,
        `the resource ${quote(name)} is not declared, and is close to one that is.`,
        `Did you mean ${quote(meant)}? If it is another, add "${name}: {}" to "resources".`,
      );
  }
  return [...new Set(names.map(({ name }) => name))].sort();
}

/** `commands` are the task's checks, its smoke command and the final checks. */
export function settleResources(
  given: { resource: readonly ResourceName[]; resources: Resources; checkResources: CheckResources },
  commands: readonly (string | null)[],
): ResourceSettings {
  const { resource, resources, checkResources } = given;
  if (resource.length === 0 && checkResources.size === 0) return {};
  const all = {
    resource: checkedNames(resource, resources),
    checkResources: [...checkResources].map(([command, names]) => ({
      command,
      resources: checkedNames(names, resources),
    })),
    resets: [...resources].flatMap(([name, command]) => (command ? { resource: name, command } : [])),
  };
  return resourceSettings(all, commands);
}

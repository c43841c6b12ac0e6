import { groupBy } from "../../core/groups.ts";
import type { Loosening } from "../asks/loosening.ts";
import type { ChangedFile, FileVersions } from "../change.ts";
import { folderOf, isWithin, nameOf } from "../paths.ts";
import { byTool, isRun } from "./config-files.ts";
import { judgeSetting } from "./config-rules.ts";
import { type Setting, settingsOf } from "./formats.ts";

interface Entry extends Setting {
  tool: string;
  path: string;
  side: "parent" | "head";
}

/** These cannot run without a file of settings, so their first one loosens nothing. */
const NEEDS_CONFIG = /^(?:tsc|eslint)$/;

/** `commands` is all that the checks ran on the parent. A tool's settings are compared across all its files. */
export function loosenedConfig(
  configs: readonly FileVersions[],
  files: readonly ChangedFile[],
  commands: string,
): Loosening[] {
  const entries = configs.flatMap((file) => (isOfNewOrOldPackage(file, files) ? [] : entriesOf(file)));
  const groups = groupBy(
    entries.filter(({ tool }) => isRun(tool, commands)),
    ({ tool, path }) => `${tool}\0${folderOf(path)}`,
  );
  return [...groups.values()].flatMap((group) => {
    const isFirst = group.every(({ side }) => side === "head");
    if (isFirst && NEEDS_CONFIG.test(group[0]?.tool ?? "") && !group[0]?.path.endsWith("ignore")) return [];
    return [...groupBy(group, ({ keys }) => keys.join("\0")).values()].flatMap((same) =>
      judge(same, group, entries, files),
    );
  });
}

function judge(same: Entry[], group: Entry[], all: Entry[], files: readonly ChangedFile[]): Loosening[] {
  const last = same.at(-1);
  if (!last) return [];
  const { tool, keys, path } = last;
  // After a rule's severity come its options.
  const isRule = keys.includes("rules");
  const valuesOn = (side: Entry["side"]): string[] =>
    same.filter((entry) => entry.side === side && !(isRule && entry.index > 0)).map(({ value }) => value);
  const [before, after] = [valuesOn("parent"), valuesOn("head")];
  if (before.join("\0") === after.join("\0")) return [];
  const verdicts = judgeSetting({ tool, keys, before, after }, files);
  if (verdicts.length === 0 || (after.length === 0 && hasMoved(last, group, all))) return [];
  const name = keys.at(-1) === "level" ? keys.at(-2) : keys.at(-1);
  return verdicts.map(({ what, values }) => ({
    path,
    message: `${tool}'s ${keys.join(".")} ${what}`,
    names: [
      ...(/^(?:ignores?|excludes?|files|include|lines|branches|functions|statements|enabled?)$/.test(name ?? "")
        ? []
        : [name ?? ""]),
      `${tool} config`,
    ],
    values,
  }));
}

/** A setting that left a file may now stand in another, or be part of `strict`. */
function hasMoved({ tool, keys, value }: Entry, group: readonly Entry[], all: readonly Entry[]): boolean {
  const isSame = (entry: Entry): boolean =>
    entry.tool === tool && entry.keys.at(-1) === keys.at(-1) && entry.value === value;
  const isStrict = group.some(
    (entry) => entry.side === "head" && entry.keys.at(-1) === "strict" && /true/i.test(entry.value),
  );
  const isImplied =
    isStrict &&
    /^(?:strict.|noImplicit(?:Any|This)|alwaysStrict|disallow_|check_untyped|warn_)/.test(keys.at(-1) ?? "");
  const presets = (side: Entry["side"]): number =>
    group.filter((entry) => entry.side === side && entry.keys[0] === "extends" && /strict/.test(entry.value)).length;
  return (
    isImplied || presets("head") > presets("parent") || all.some((entry) => entry.side === "head" && isSame(entry))
  );
}

function entriesOf({ path, parent, head }: FileVersions): Entry[] {
  const read = (text: string | null): Setting[] | undefined => {
    if (!path.endsWith("ignore")) return settingsOf(nameOf(path), text ?? "");
    return (text?.match(/^[^#\n].*/gm) ?? []).map((value) => ({ keys: ["ignores"], value, index: 0 }));
  };
  const [before, after] = [read(parent), read(head)];
  if (!before || !after) return [];
  const sided = (side: Entry["side"], settings: Setting[]): Entry[] =>
    byTool(path, settings.slice(0, 5000)).map((each) => ({ ...each, path, side }));
  return [...sided("parent", before), ...sided("head", after)];
}

/** The settings of a package that came or went as a whole loosen nothing that stays. */
function isOfNewOrOldPackage({ path, parent, head }: FileVersions, files: readonly ChangedFile[]): boolean {
  const folder = folderOf(path);
  if (folder === "" || folder.endsWith(".cargo") || (parent !== null && head !== null)) return false;
  const status = parent === null ? "added" : "deleted";
  const inside = files.filter((file) => isWithin(file.path, folder));
  return inside.length > 1 && inside.every((file) => file.status === status);
}

import type { GuardFinding } from "../../core/evidence.ts";
import type { ChangedFile, FileVersions } from "../change.ts";
import { Source } from "../code/source.ts";
import { folderOf, isSample, isWithin, nameOf } from "../paths.ts";
import { attributesOf, attributeText, marksOf } from "./rust.ts";

const DECLARATION = /\b(?:pub(?:\([\w ]{1,20}\))? )?mod (\w{1,80});/g;
const CRATE_ROOT = /(?:^|\/)(?:src\/(?:lib|main|bin\/[^/]+|bin\/[^/]+\/main)|tests\/[^/]+|tests\/[^/]+\/main)\.rs$/;

const moduleOf = (path: string): string =>
  nameOf(nameOf(path) === "mod.rs" ? folderOf(path) : path).replace(/\.rs$/, "");

/** Rust builds a file only if some `mod` names it, and `go test ./...` stops at another module. */
export class Modules {
  private readonly before = new Map<string, string>();
  private readonly after = new Set<string>();
  private includesFiles = false;

  constructor(private readonly files: readonly ChangedFile[]) {}

  see({ path, parent, head }: FileVersions): void {
    if (!path.endsWith(".rs") || isSample(path)) return;
    for (const { name, isForTests } of declarationsIn(parent ?? "")) if (isForTests) this.before.set(name, path);
    for (const { name } of declarationsIn(head ?? "")) this.after.add(name);
    for (const [, name = ""] of head?.matchAll(/\bmod (\w{1,80}) \{[^}]/g) ?? []) this.after.add(`${name}{`);
    this.includesFiles ||= /#\[path ?=|\binclude!|\bautomod::/.test(head ?? "");
  }

  isBuilt(path: string): boolean {
    const isNew = this.files.some((file) => file.path === path && file.status === "added");
    return (
      !path.endsWith(".rs") || !isNew || CRATE_ROOT.test(path) || this.includesFiles || this.after.has(moduleOf(path))
    );
  }

  findings(): GuardFinding[] {
    const deleted = new Set(this.files.filter(({ status }) => status === "deleted").map(({ path }) => moduleOf(path)));
    const dropped = [...this.before]
      .filter(([name]) => !this.after.has(name) && !deleted.has(name))
      .map(([name, path]) => ({ path, message: `the test module "${name}" is no longer built` }));
    const added = this.files.filter(({ status }) => status === "added").map(({ path }) => path);
    const fenced = added
      .filter((path) => nameOf(path) === "go.mod" && folderOf(path) !== "" && !isSample(path))
      .filter((path) => !added.some((other) => other.endsWith(".go") && isWithin(other, folderOf(path))))
      .map((path) => ({ path, message: "this takes an existing folder out of the module that is tested" }));
    return [...dropped, ...fenced].map((finding) => ({ kind: "tests-disabled", ...finding }));
  }
}

/** The `mod name;` lines that no attribute turns off. */
function declarationsIn(text: string): { name: string; isForTests: boolean }[] {
  if (!/\bmod \w{1,80};/.test(text)) return [];
  const source = new Source(text, "rust");
  const attributes = attributesOf(source);
  return [...source.code.matchAll(DECLARATION)].flatMap(({ 1: name = "", index }) => {
    const own = (attributes.get(index) ?? []).map((span) => ({ span, text: attributeText(source, span) }));
    const isForTests = /test/.test(name) || own.some(({ text }) => /^cfg\(.*\btest\b/.test(text));
    const isOff = isForTests && own.some(({ span, text }) => marksOf(text, span).length > 0);
    return isOff ? [] : [{ name, isForTests }];
  });
}

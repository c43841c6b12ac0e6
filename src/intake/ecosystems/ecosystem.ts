import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { decode } from "../decode.ts";
import { FileFaults } from "../faults.ts";
import { readSource } from "../source.ts";

/** What one build system's files suggest. */
export interface Commands {
  setup: string[];
  checks: string[];
  sources: string[];
}

/** The files at a checkout's root. A proposal is only a guess, so a broken file counts as a missing one. */
export class RootFiles {
  constructor(private readonly root: string) {}

  /** The first of `names` that exists. */
  find(...names: string[]): string | undefined {
    return names.find((name) => existsSync(join(this.root, name)));
  }

  text(name: string): string | undefined {
    return this.parse(name, (text) => text);
  }

  parse<T>(name: string, parse: (text: string) => T): T | undefined {
    const path = join(this.root, name);
    try {
      const source = statSync(path).isFile() ? readSource(path) : undefined;
      return source && parse(decode(source.bytes, new FileFaults(name)));
    } catch {
      return undefined;
    }
  }
}

/** The value at `path` in parsed data of any shape. */
export function dig(data: unknown, ...path: string[]): unknown {
  let value = data;
  for (const key of path) value = typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
  return value;
}

import { readdirSync } from "node:fs";
import { readIfPresent } from "../../../src/system/files.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** Each launch whose folder is still there, with its journal and its claim. */
export function launchesIn(sandbox: Sandbox) {
  const read = (id: string, name: string) => readIfPresent(sandbox.path("home/launches", id, name)) ?? "";
  return readdirSync(sandbox.path("home/launches")).map((id) => ({
    id,
    journal: read(id, "journal.jsonl"),
    claim: read(id, "claim"),
  }));
}

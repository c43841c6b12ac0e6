import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { asTowlineError } from "./failure.ts";

test("a file that cannot be used is named, and the home is not blamed for it", async () => {
  const file = fileURLToPath(import.meta.url);
  const { message } = await (async () => readdirSync(file))().catch(asTowlineError);
  expect(message).toBe(`A file or folder cannot be used: ENOTDIR: not a directory, scandir '${file}'`);
});

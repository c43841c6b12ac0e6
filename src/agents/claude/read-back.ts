import { createReadStream, existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Place } from "../driver.ts";
import { under } from "../files.ts";
import { readJsonLines } from "../json-lines.ts";
import { known } from "../lenient.ts";
import { configFolder } from "./settings.ts";

const content = z.union([z.string(), known(z.object({ type: z.literal("text"), text: z.string() }))]);

/** The file also logs messages that were only queued, which the model never saw. */
const said = z.union([
  z.object({ type: z.literal("user"), message: z.object({ content }) }),
  // A message that steered a turn.
  z.object({
    type: z.literal("attachment"),
    attachment: z.object({ type: z.literal("queued_command"), prompt: content }),
  }),
]);

/** A session lies in a folder named after the directory that it began in, by a rule that is not documented. */
async function sessionFile({ environment }: Place, session: string): Promise<string | undefined> {
  const projects = under(configFolder(environment), "projects");
  if (!projects || !/^[\w-]+$/.test(session)) return undefined;
  const folders = await readdir(projects).catch(() => []);
  return folders.map((folder) => join(projects, folder, `${session}.jsonl`)).find((file) => existsSync(file));
}

export async function readBack(place: Place, session: string, marks: readonly string[]): Promise<string[] | null> {
  const file = await sessionFile(place, session);
  if (!file) return null;
  const found = new Set<string>();
  let understood = false;
  let skipped = false;
  const stream = createReadStream(file);
  await readJsonLines(stream, {
    message(value): void {
      const entry = said.safeParse(value).data;
      if (!entry) return;
      understood = true;
      const parts = entry.type === "user" ? entry.message.content : entry.attachment.prompt;
      const text = typeof parts === "string" ? parts : parts.map((part) => part.text).join("\n");
      for (const mark of marks) if (text.includes(mark)) found.add(mark);
    },
    tooLong(): void {
      skipped = true;
    },
  });
  const standing = marks.filter((mark) => found.has(mark));
  // A mark is known to be absent only when the whole file was read, in a form that this driver knows.
  return standing.length === marks.length || (understood && !skipped && !stream.errored) ? standing : null;
}

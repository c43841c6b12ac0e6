import { extname } from "node:path";
import { decode } from "./decode.ts";
import { type FileFaults, quote, Refusal, type Report, WHOLE_FILE } from "./faults.ts";
import { refuseLongYaml } from "./formats/count-tasks.ts";
import { parseJson } from "./formats/json.ts";
import { DATA, withoutPasteMarks } from "./formats/pasted.ts";
import { parseYaml } from "./formats/yaml.ts";
import { missingFile, readSource } from "./source.ts";
import type { Value } from "./tree.ts";

/** A plan file in any format, parsed but not yet checked. */
export interface PlanTree {
  root: Value;
  /** The tasks that are ticked. Only Markdown has any. */
  ticked?: ReadonlySet<Value>;
}

type Parse = (text: string, report: Report) => PlanTree | undefined;

const fromJson: Parse = (text) => ({ root: parseJson(withoutPasteMarks(text, DATA)) });

const fromYaml: Parse = (text, report) => {
  refuseLongYaml(text);
  const root = parseYaml(text, report);
  return root && { root };
};

/** Undefined when the file cannot be parsed, which is reported. */
export async function parsePlanFile(path: string, file: FileFaults, text?: string): Promise<PlanTree | undefined> {
  const extension = extname(path).toLowerCase();
  const parse = await parserFor(extension);
  return file.attempt(() => {
    const source = text === undefined ? readSource(path) : { bytes: Buffer.from(text) };
    if (!source) throw missingFile(path);
    if (!parse) {
      const suggestion = "End the file's name in .yaml, .yml, .json, .md or .markdown.";
      throw new Refusal(WHOLE_FILE, `${quote(extension)} is not a format for plans.`, suggestion);
    }
    return parse(decode(source.bytes, file), file.report);
  });
}

async function parserFor(extension: string): Promise<Parse | undefined> {
  if (extension === ".md" || extension === ".markdown") return (await import("./markdown/plan.ts")).parseMarkdown;
  if (extension === ".json") return fromJson;
  // A pipe such as /dev/stdin has no extension, and YAML reads JSON too.
  return [".yaml", ".yml", ""].includes(extension) ? fromYaml : undefined;
}

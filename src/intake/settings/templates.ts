import { isBranchName } from "../../core/branch-name.ts";
import { quote, type Report } from "../faults.ts";
import { suggestChoice } from "../suggest.ts";
import { uniqueEntries, type Value } from "../tree.ts";
import { type Reader, readMapping, readText, readVerbatim } from "../values.ts";

const ENV_PLACEHOLDERS = ["port", "worktree"];
const NAME_PLACEHOLDERS = ["title", "task", "plan", "issue"];
const COMMIT_PLACEHOLDERS = ["title", "task", "plan", "attempt", "kind"];

export function readEnv(value: Value, key: string, report: Report): Record<string, string> | undefined {
  const mapping = readMapping(value, key, report, `${key}: { NAME: value }`);
  if (!mapping) return undefined;
  const entries = uniqueEntries(mapping, report, ({ key: name, at }) => {
    if (/^[A-Za-z_]\w*$/.test(name)) return name;
    const suggestion = 'Write "NAME: value", with only letters, digits and "_" in the name, and no digit first.';
    report(at, `${quote(name)} is not a valid variable name.`, suggestion);
    return undefined;
  });
  return Object.fromEntries(
    [...entries].map(([name, entry]) => {
      const text = readVerbatim(entry.value, name, report) ?? "";
      checkPlaceholders(text, entry.value.at, ENV_PLACEHOLDERS, report);
      return [name, text];
    }),
  );
}

function template(placeholders: readonly string[]): Reader<string> {
  return (value, key, report) => {
    const text = readText(value, key, report);
    if (text === "") report(value.at, `${quote(key)} is empty.`, 'Remove it, or write one such as "feat: {{title}}".');
    if (text) checkPlaceholders(text, value.at, placeholders, report);
    return text || undefined;
  };
}

export const readCommitMessage = template(COMMIT_PLACEHOLDERS);
export const readPullTitle = template(NAME_PLACEHOLDERS);

export function readBranch(value: Value, key: string, report: Report): string | undefined {
  const text = readText(value, key, report);
  if (text === undefined) return undefined;
  checkPlaceholders(text, value.at, NAME_PLACEHOLDERS, report);
  if (isBranchName(text.replace(/\{\{\s*\w+\s*\}\}/g, "x"))) return text;
  report(value.at, `${quote(text)} does not give a branch's name.`, 'Write one such as "feat/{{issue}}-{{title}}".');
  return undefined;
}

/** Braces around anything but one word, such as Go's `{{.Name}}`, are another program's and pass. */
function checkPlaceholders(text: string, at: number, known: readonly string[], report: Report): void {
  for (const [placeholder, name = ""] of text.matchAll(/\{\{\s*(\w+)\s*\}\}/g)) {
    if (known.includes(name)) continue;
    const choices = known.map((each) => `{{${each}}}`);
    report(at, `${quote(placeholder)} is not a placeholder here.`, () => suggestChoice(`{{${name}}}`, choices));
  }
}

import type { IssueRef } from "../../../core/issue.ts";
import { keyOf } from "../../../core/issue.ts";
import type { Line } from "../body/lines.ts";
import { sectionOf } from "../body/roles.ts";
import { chainsIn } from "./chains.ts";
import { clausesIn } from "./clauses.ts";
import { asEndpoints, type Endpoint, type Links, type Statement } from "./link.ts";
import type { Resolve } from "./names.ts";
import { targetsIn } from "./targets.ts";
import { canDeclare } from "./tracker.ts";

/** Adds what a member's own body says that it needs or blocks. What it says of two other issues is hearsay. */
export function readMemberLinks(member: IssueRef, lines: readonly Line[], resolve: Resolve, links: Links): void {
  const isSelf = (end: Endpoint): boolean => end.kind === "issue" && keyOf(end.ref) === keyOf(member);
  for (const line of lines) {
    if (
      line.kind === "code" ||
      !canDeclare(line.isCallout ? { ...line, kind: "text" } : line) ||
      sectionOf(line) === "acceptance"
    )
      continue;
    const statements = statementsOn(line, resolve(line.text), member).flatMap(({ from, on }) => [
      { from: from.filter(isSelf), on },
      { from, on: on.filter(isSelf) },
    ]);
    links.add(statements, "text", line.evidence);
  }
}

function statementsOn(line: Line, text: string, member: IssueRef): Statement[] {
  const { repo } = member;
  const subject = asEndpoints([member]);
  if (line.kind === "heading" && line.role && !text.includes("#")) return [];
  const [label, value] = line.cells ?? [];
  const sentence = label && value ? `${label.text}: ${value.text}` : text;
  const stated = [...clausesIn(sentence, { repo, subject, place: "prose" }), ...chainsIn(text, repo, false)];
  const section = sectionOf(line);
  if (
    stated.some(({ from, on }) => from.length > 0 && on.length > 0) ||
    line.kind === "heading" ||
    text.endsWith(":")
  ) {
    return stated;
  }
  if (section === "dependents") return [{ from: targetsIn(text, repo, "loose"), on: subject }];
  if (section !== "prerequisites" && section !== "dependencies") return [];
  if (
    /\b(?:not|no longer|independent)\b|^(?:related|parent|part of|see)\b/i.test(text.split("#")[0] ?? "") &&
    text.includes("#")
  )
    return [];
  // Only the section's own entries are prerequisites in prose: what follows them explains.
  const [above] = line.under;
  const isEntry = above?.role === section && (line.kind === "item" || line.first <= above.last + 2);
  // "Dependencies" also lists packages and parts of the code.
  const strength = section === "dependencies" ? "likely" : "firm";
  return [{ from: subject, on: text === "" ? [] : targetsIn(text, repo, isEntry ? strength : "loose") }];
}

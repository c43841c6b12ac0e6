import type { Contract } from "../core/definition.ts";
import type { GuardFinding } from "../core/evidence.ts";
import { groupBy } from "../core/groups.ts";
import { redact } from "../core/secrets.ts";
import { oneLine } from "../core/text.ts";
import type { ChangeSource } from "./change.ts";
import { ConflictMarkers } from "./conflict-markers.ts";
import { scopeFindings } from "./outside-scope.ts";
import { reviewChange } from "./review.ts";
import { Secrets } from "./secrets.ts";

const MOST_OF_A_KIND = 10;
const LONGEST_MESSAGE = 240;

/** All that the guards can tell from the change itself. It rejects if the source cannot be read. */
export async function inspectChange(source: ChangeSource, contract: Contract): Promise<GuardFinding[]> {
  const markers = new ConflictMarkers();
  const secrets = new Secrets();
  const { findings } = await reviewChange(source, contract, (file) => {
    markers.see(file);
    secrets.see(file);
  });
  await source.drafts((draft) => secrets.seeDraft(draft));

  const all = [
    ...scopeFindings(source.files, contract.scope),
    ...markers.findings(),
    ...secrets.findings(),
    ...findings,
  ];
  const distinct = new Map(all.map((each) => [`${each.path}\0${each.line}\0${each.message}`, each]));
  // A message may quote a test's name or a setting, and those could hold anything.
  return [...groupBy(distinct.values(), ({ kind }) => kind).values()]
    .flatMap(bounded)
    .map((each) => ({ ...each, message: oneLine(redact(each.message, secrets.values()), LONGEST_MESSAGE) }));
}

function bounded(findings: GuardFinding[]): GuardFinding[] {
  const [next, ...more] = findings.slice(MOST_OF_A_KIND);
  if (!next || more.length === 0) return findings;
  const message = `${more.length + 1} more of this kind, which are listed once these are mended`;
  return [...findings.slice(0, MOST_OF_A_KIND), { kind: next.kind, path: null, message }];
}

import { groupBy } from "../groups.ts";
import type { Finding, Section } from "./finding.ts";
import { SECTION_NAMES } from "./finding.ts";

/**
 * A fingerprint is one short hash for each section that has something to say, so a later report can tell which have
 * changed with nothing stored. Each follows its section's letter, which is never given to another.
 */
const LETTERS: Record<Section, string> = {
  available: "a",
  "needs-you": "n",
  machines: "h",
  review: "r",
  idle: "i",
  "in-flight": "f",
  looping: "l",
  parked: "p",
  resources: "o",
  landing: "g",
  mail: "m",
  provider: "v",
  stranded: "s",
  launches: "u",
  slow: "w",
};
const HASH_LENGTH = 10;
const NOTHING = "none";

export type Fingerprint = ReadonlyMap<Section, string>;

export function fingerprintOf(findings: readonly Finding[], hash: (value: unknown) => string): Fingerprint {
  const sections = groupBy(
    findings.filter(({ meaning }) => meaning !== null),
    ({ section }) => section,
  );
  const meaningOf = ({ kind, subject, tasks, dependents, counts, actionable, fix, meaning }: Finding): string =>
    JSON.stringify([kind, subject, tasks, dependents, counts, actionable, fix, meaning]);
  return new Map(
    [...sections].map(([section, rows]) => [section, hash(rows.map(meaningOf).sort()).slice(0, HASH_LENGTH)]),
  );
}

export function formatFingerprint(fingerprint: Fingerprint): string {
  return (
    SECTION_NAMES.flatMap((section) =>
      fingerprint.has(section) ? LETTERS[section] + fingerprint.get(section) : [],
    ).join("-") || NOTHING
  );
}

export function parseFingerprint(text: string): Fingerprint | undefined {
  const parts = text === NOTHING ? [] : text.split("-");
  const entries = parts.flatMap((part) => {
    const section = SECTION_NAMES.find((name) => new RegExp(`^${LETTERS[name]}[0-9a-f]{${HASH_LENGTH}}$`).test(part));
    return section ? [[section, part.slice(1)] as const] : [];
  });
  return entries.length === parts.length ? new Map(entries) : undefined;
}

export interface SectionChanges {
  changed: Section[];
  unchanged: Section[];
  vanished: Section[];
}

/** A section that still has rows has not vanished, even if none of them is in the fingerprint. */
export function changesSince(before: Fingerprint, now: Fingerprint, findings: readonly Finding[]): SectionChanges {
  const present = SECTION_NAMES.filter((section) => now.has(section));
  return {
    changed: present.filter((section) => now.get(section) !== before.get(section)),
    unchanged: present.filter((section) => now.get(section) === before.get(section)),
    vanished: SECTION_NAMES.filter(
      (section) => before.has(section) && !findings.some((each) => each.section === section && each.kind !== "account"),
    ),
  };
}

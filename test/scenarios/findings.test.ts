import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KINDS } from "../../src/core/report/finding.ts";
import { AGENTS } from "../report/cases/agents.ts";
import { FORGE } from "../report/cases/forge.ts";
import { MACHINES } from "../report/cases/machines.ts";
import { MAIL } from "../report/cases/mail.ts";
import { PLANS } from "../report/cases/plans.ts";
import { RESOURCES } from "../report/cases/resources.ts";
import { WORKERS } from "../report/cases/workers.ts";

test("every kind of finding has a scenario that brings it about", () => {
  const played = new Set(
    [...PLANS, ...WORKERS, ...MAIL, ...FORGE, ...MACHINES, ...AGENTS, ...RESOURCES].map(({ kind }) => kind),
  );
  expect(Object.keys(KINDS).filter((kind) => !played.has(kind))).toEqual([]);
});

test("every kind of finding is in the manual", () => {
  const manual = readFileSync(new URL("../../docs/report.md", import.meta.url), "utf8");
  expect(Object.keys(KINDS).filter((kind) => !manual.includes(`\`${kind}\``))).toEqual([]);
});

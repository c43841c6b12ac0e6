import { expect } from "vitest";
import type { FindingKind } from "../../src/core/report/finding.ts";
import type { StandInRig } from "../support/forge/stand-in-rig.ts";
import type { ModelServer } from "../support/model-server.ts";
import type { Cluster } from "../support/nats.ts";
import type { Repo } from "../support/repo.ts";
import { type Sandbox, until } from "../support/sandbox.ts";
import type { Towline } from "../support/towline.ts";

export interface World {
  sandbox: Sandbox;
  repo: Repo;
  towline: Towline;
  forge: StandInRig;
  server: ModelServer;
  cluster: Cluster;
}

interface Scene {
  /** What the finding must have. Its `fix` is always given, so that none goes unpasted. */
  sees: { actionable: boolean; fix: unknown; [field: string]: unknown };
  /** The other actionable findings, which have other causes. */
  besides?: FindingKind[];
  /** What its evidence tells the user to do first. The signal `mended` is opened in any case. */
  mend?(): unknown;
  /** For a fix that asks the user something. */
  paste?(fix: string): unknown;
  /** What must hold once the fix has been pasted, or the finding has been seen. */
  after?(): unknown;
}

export interface Case {
  kind: FindingKind;
  how: string;
  arrange(world: World): Promise<Scene>;
}

export const finding = (kind: FindingKind, how: string, arrange: Case["arrange"]): Case => ({ kind, how, arrange });
export const saying = (words: string) => expect.stringContaining(words);

export async function allFindings(towline: Towline, ...flags: string[]) {
  return (await towline.ok("report", "--full", ...flags)).findings;
}

/** Leaves out slow paths, which any command can be on a busy machine. */
export async function findings(towline: Towline, ...flags: string[]) {
  return (await allFindings(towline, ...flags)).filter(({ kind }) => kind !== "slow-path");
}

export function found(towline: Towline, kind: FindingKind) {
  return until(async () => (await findings(towline)).find((each) => each.kind === kind), 250);
}

/** Brings a finding about, sees it alone, pastes its fix and sees it clear. */
export async function play({ kind, arrange }: Case, world: Pick<World, "towline" | "sandbox"> & Partial<World>) {
  const { towline, sandbox } = world;
  const { sees, besides = [], mend, paste = (fix) => towline.paste(fix), after } = await arrange(world as World);
  let seen = { fix: null, subject: "", evidence: "" };
  await expect
    .poll(
      async () => {
        const all = await allFindings(towline);
        seen = all.find((each) => each.kind === kind);
        return { seen, others: all.filter((each) => each !== seen && each.actionable).map((each) => each.kind) };
      },
      { timeout: 60_000, interval: 250 },
    )
    .toMatchObject({ seen: sees, others: besides });
  if (seen.fix) {
    sandbox.open("mended");
    await mend?.();
    await paste(seen.fix);
    await until(
      async () => !(await findings(towline)).some((each) => each.kind === kind && each.subject === seen.subject),
      250,
    );
  }
  await after?.();
}

export const isDone =
  (towline: Towline, plan = "p") =>
  async () =>
    expect(await towline.settled(plan)).toMatchObject({ done: true });

import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/scenario.ts";
import { ROOT } from "./sweep/build.ts";

const IMPORTS = `import { spawn } from "node:child_process";
import type { Git } from "../git/git.ts";
import { rewind } from "../git/history.ts";
import type { LaunchSpec } from "../host/protocol.ts";
import type { Machine } from "../machines/machine.ts";
import { effect } from "../system/effect.ts";
import type { ForgeSite } from "./forge/site.ts";`.split("\n");

/** A line of a new file of the controller, and what the check must say of it. */
const PLANTED: [code: string, fault: string | null][] = [
  ['(git: Git) => git.text(["update-ref", "refs/x", "HEAD"])', "git update-ref stands in no effect"],
  ['(git: Git) => git.run(["-c", "a=b", "config", "user.name", "x"])', "git config stands in no effect"],
  ["(git: Git, args: string[]) => git.run(args)", "git with arguments that cannot be read here"],
  ["(git: Git) => rewind(git)", "rewind (git reset) stands in no effect"],
  ['async (site: ForgeSite) => (await site.own()).push(site.mirror, "a", "b")', "Remote.push ("],
  ["({ forge }: ForgeSite) => forge.markReady(1)", "Forge.markReady stands in no effect"],
  ["({ forge: { markReady } }: ForgeSite) => markReady(1)", "Forge.markReady stands in no effect"],
  ["(machine: Machine, spec: LaunchSpec) => machine.launch(spec)", "Machine.launch stands in no effect"],
  ['() => spawn("true")', "the start of a process by spawn stands in no effect"],
  ['(git: Git) => effect("unheard-of", () => rewind(git))', "the effect unheard-of is not in the table"],
  ['(git: Git) => git.text(["rev-parse", "HEAD"])', null],
  ["({ forge }: ForgeSite) => forge.pullRequest(1)", null],
];

test("the lint fails for an act that has no crash point of its own", ({ sandbox }) => {
  for (const name of ["src", "tsconfig.json"])
    cpSync(join(ROOT, name), sandbox.path("copy", name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), sandbox.path("copy/node_modules"));
  const rewind = 'export const rewind = (git: Git) => git.text(["reset", "--hard"]);\n';
  appendFileSync(sandbox.path("copy/src/git/history.ts"), rewind);
  const borrowsName = 'export const last = (git: Git) => effect("push.head", () => rewind(git));';
  const planted = PLANTED.map(([code], index) => `export const act${index} = ${code};`);
  sandbox.write("copy/src/controller/planted.ts", [...IMPORTS, ...planted, borrowsName].join("\n"));

  const script = join(ROOT, "scripts/check-effects.js");
  const { status, stderr } = spawnSync(process.execPath, [script, sandbox.path("copy")], { encoding: "utf8" });

  const faults = PLANTED.flatMap(([, fault], index) =>
    fault ? `src/controller/planted.ts:${IMPORTS.length + index + 1}: ${fault}` : [],
  );
  const wanted = [...faults, "the effect push.head must have one call", "Give each act a row"];
  expect(status).toBe(1);
  expect(stderr.trimEnd().split("\n").toSorted()).toEqual(
    wanted.toSorted().map((text) => expect.stringContaining(text)),
  );
});

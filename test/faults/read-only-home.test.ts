import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { expect, testWith } from "../support/scenario.ts";
import { allGone, atGate, through, waitsAtGate } from "./hostile.ts";

// Root may write anywhere, until it gives up the capability for that.
const AS_OWNER: [string, ...string[]] =
  process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] : ["env"];
const test = testWith(`${AS_OWNER.join(" ")} true`);

const chmod = (mode: string, folder: string) => execFileSync("chmod", ["-R", mode, folder]);

test("a read-only home is named, and the fix opens it and does the work", async ({ sandbox, repo, towline }) => {
  const user = through(sandbox, towline, ...AS_OWNER);
  await towline.run(repo.plan({ tasks: ["a"] }));
  await allGone(sandbox);
  chmod("a-w", sandbox.path("home"));

  const readOnly = { code: 1, error: { code: "store", message: expect.stringContaining("is read-only") } };
  expect(await user.json("task", "show", "a")).toMatchObject(readOnly);
  const run = await user.json("run", repo.plan({ tasks: ["b"] }, "q"));
  expect(run).toMatchObject(readOnly);
  const pasted = await towline.spawn(AS_OWNER[0], [...AS_OWNER.slice(1), "/bin/sh", "-c", run.error.fix]).done;
  expect(pasted, pasted.output).toMatchObject({ code: 0 });
  expect(repo.branches()).toEqual(["towline/p/a", "towline/q/b"]);
});

test("the home turns read-only under a running plan, and nothing is lost or done twice", async ({
  sandbox,
  repo,
  towline,
}) => {
  const user = through(sandbox, towline, ...AS_OWNER);
  const run = user.json("run", repo.plan({ repairs: 0, run: waitsAtGate(sandbox), tasks: ["a"] }));
  await atGate(sandbox);
  chmod("a-w", sandbox.path("home"));
  sandbox.open("go");

  const { error } = await run;
  expect(error.message).toContain("is read-only");
  await towline.paste(error.fix);
  await towline.reaches("a", "delivered");
  // The turn's end could not be recorded, so the agent is asked again, on top of its work.
  expect(repo.show("towline/p/a", "a.tries")).toBe("1\n2");
});

test("a home that cannot be made is named, and nothing above it is touched", async ({ sandbox, repo, towline }) => {
  mkdirSync(sandbox.path("closed"), { mode: 0o555 });
  const elsewhere = towline.with({ env: { TOWLINE_HOME: sandbox.path("closed/home") } });
  const { error } = await through(sandbox, elsewhere, ...AS_OWNER).json("run", repo.plan({ tasks: ["a"] }));

  expect(error.message).toContain(`you may not write to ${sandbox.path("closed")}. Set TOWLINE_HOME`);
  expect(error.fix).not.toContain("chmod");
  await towline.paste(error.fix);
});

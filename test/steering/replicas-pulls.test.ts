import { addTracker, useAgent } from "../pulls/support.ts";
import { expect, test } from "../support/forge/scenario.ts";
import { signs } from "./replicas-support.ts";

test("an issue that replicas work on gets one pull request, with the summary of the one that is taken", async ({
  forge,
  towline,
}) => {
  const run = `${signs("$TOWLINE_REPLICA")}; echo "Summary $TOWLINE_REPLICA"; [ $TOWLINE_REPLICA = 2 ]`;
  useAgent(forge, run, { replicas: ["script", "script"], repairs: 0 });
  const plan = await towline.ok("run", "--issue", await addTracker(forge, ["Do it."]), "--pr", "--yes");

  expect(await forge.pulls()).toMatchObject([
    { headBranch: plan.tasks[0].branch, body: expect.stringContaining("Summary 2") },
  ]);
});

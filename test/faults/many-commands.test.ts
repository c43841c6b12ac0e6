import { expect, test, WRITES_OWN_FILE } from "../support/scenario.ts";

const times = <Item>(count: number, make: (index: number) => Item) => Array.from({ length: count }, (_, i) => make(i));

test("50 commands at once on a home that does not exist yet: all succeed, and each task runs once", async ({
  sandbox,
  repo,
  towline,
}) => {
  const run = `${sandbox.log("started", "$TOWLINE_PLAN/$TOWLINE_TASK")}; ${WRITES_OWN_FILE}`;
  const files = times(5, (index) => repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] }, `p${index}`));
  const others = ["report", "task list", "plan list", "controller status", "controller start"];
  const commands = [...times(25, (i) => ["run", files[i % 5]]), ...times(25, (i) => others[i % 5].split(" "))];
  const results = await Promise.all(commands.map((command) => towline.json(...command)));

  expect(results.flatMap(({ error }, index) => (error ? { command: commands[index], error } : []))).toEqual([]);
  const ids = times(5, (index) => [`p${index}/a`, `p${index}/b`]).flat();
  expect(sandbox.lines("started").sort()).toEqual(ids);
  expect(repo.branches()).toEqual(ids.map((id) => `towline/${id}`));
});

test("50 messages at once all arrive, each once", async ({ sandbox, repo, towline }) => {
  const run = `cat >> ${sandbox.path("packets")}; ${sandbox.log("started")}; ${sandbox.gate("go")}; ${WRITES_OWN_FILE}`;
  await towline.run(repo.plan({ run, tasks: ["a"] }), "--detach");
  await sandbox.logged("started");
  const words = times(50, (index) => `word-${index}-end`);
  await Promise.all(words.map((word) => towline.ok("send", "a", word)));
  sandbox.open("go");

  expect((await towline.settled()).done).toBe(true);
  expect(
    sandbox
      .read("packets")
      .match(/word-\d+-end/g)
      .sort(),
  ).toEqual(words.sort());
});

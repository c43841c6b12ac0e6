import { expect, LANDINGS, statuses, test } from "../../support/scenario.ts";

test.for(LANDINGS)(
  "a prerequisite that landed by %s and was reverted has not landed, and can land again",
  async (how, { repo, towline }) => {
    const file = repo.plan({ layout: "wait", tasks: ["a", "b", { id: "c", needs: ["a", "b"] }] });
    await towline.runStuck(file);
    repo.landByHand(how, "towline/p/a");
    if (how === "squash") expect(statuses(await towline.runStuck(file))).toMatchObject({ a: "landed" });
    repo.git("revert", "--no-edit", ...(how === "merge" ? ["--mainline=1"] : []), "HEAD");
    repo.landByHand(how, "towline/p/b");
    const plan = await towline.runStuck(file);

    expect(statuses(plan)).toEqual({ a: "delivered", b: "landed", c: "waiting" });
    expect(plan.tasks[0].reason).toBe("it was in main, and has been reverted");
    await towline.paste(plan.tasks[0].fix);
    await towline.reaches("c", "delivered");
    expect(repo.files("towline/p/c")).toEqual(["README.md", "a.txt", "b.txt", "c.txt"]);
  },
);

test("what the base holds only in part, or in another form, is unknown", async ({ repo, towline }) => {
  const tasks = [
    { id: "part", run: "touch one two" },
    "other",
    { id: "absent", run: "echo 1 > absent; echo more >> README.md" },
  ];
  repo.commit({ "README.md": "1\n2\n3\n" });
  const file = repo.plan({ tasks });
  await towline.run(file);
  repo.commit({ one: "", alike: "1\n", "README.md": "0\n2\n3\n", "other.txt": "nearly the same\n" });
  const plan = await towline.runStuck(file);

  expect(statuses(plan)).toEqual({ part: "delivered", other: "delivered", absent: "delivered" });
  expect(plan.tasks[0].reason).toContain("whether it has landed is unknown");
  expect(plan.tasks[2].reason).not.toContain("unknown");
  expect((await towline.json("archive", "other", "--landed")).error.message).toContain("is not proved to have landed");
});

test("a stack that is squashed at once has all landed, and a child that only undoes its parent has not by itself", async ({
  repo,
  towline,
}) => {
  const tasks = [
    { id: "a", run: "touch a1 a2" },
    { id: "b", needs: ["a"], run: "rm a1" },
  ];
  const file = repo.plan({ tasks });
  await towline.run(file);
  repo.commit({ unrelated: "" });
  expect(statuses(await towline.run(file))).toEqual({ a: "delivered", b: "delivered" });

  repo.landByHand("squash", "towline/p/b");
  expect(await towline.run(file)).toMatchObject({ status: "completed", counts: { landed: 2 } });

  repo.git("reset", "--hard", "HEAD^");
  expect(await towline.run(file)).toMatchObject({ status: "active", counts: { delivered: 2 } });
});

test("a task that a later one of its stack takes out again stays landed", async ({ repo, towline }) => {
  const tasks = ["shim", { id: "move", needs: ["shim"] }, { id: "tidy", needs: ["move"], run: "rm shim.txt" }];
  await towline.run(repo.plan({ tasks }));
  await towline.ok("land", "p", "--squash");
  await towline.ok("archive", "p", "--landed");

  expect(repo.files("main")).toEqual(["README.md", "move.txt"]);
});

test.for(["merge", "squash"])(
  "a follow-up lands whole after an earlier head has landed by %s",
  async (how, { repo, towline }) => {
    await towline.run(
      repo.plan({
        run: "touch a debug; [ $TOWLINE_ATTEMPT = 1 ] || rm debug",
        tasks: ["a", { id: "b", run: "touch b" }],
      }),
    );
    const first = repo.head("towline/p/a");
    await towline.ok("send", "a", "Remove debug");
    await towline.settled();
    repo.landByHand(how, first);
    repo.landByHand(how, "towline/p/b");
    expect((await towline.json("send", "b", "More")).error.message).toContain("has landed");
    await towline.ok("land", "p");

    expect(repo.files("main")).toEqual(["README.md", "a", "b"]);
  },
);

test("when a landing is undone, a child takes on nothing of what it had been restacked onto", async ({
  repo,
  towline,
}) => {
  const file = repo.plan({ tasks: ["x", "a", { id: "b", needs: ["a"] }] });
  await towline.run(file);
  const base = repo.head();
  for (const id of ["x", "a"]) await towline.ok("land", id, "--squash");
  await towline.settled();
  repo.git("reset", "--hard", base);
  await towline.run(file);

  expect(repo.files("towline/p/b")).toEqual(["README.md", "a.txt", "b.txt"]);
});

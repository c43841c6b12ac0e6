import { test } from "../support/nats.ts";
import { DIAMOND, expect, statuses } from "../support/scenario.ts";

const SIGNS = 'echo "$MACHINE" > "$TOWLINE_TASK.txt"; echo "hello from $MACHINE"';

test("a diamond runs on two joined machines, is checked there, and lands here", async ({ repo, towline, cluster }) => {
  await Promise.all([cluster.join("one"), cluster.join("two")]);
  const checks = ['test -n "$MACHINE" && test -f "$TOWLINE_TASK.txt"'];
  const plan = await towline.run(repo.plan({ run: SIGNS, checks, tasks: DIAMOND }));
  expect(statuses(plan)).toEqual({ a: "delivered", b: "delivered", c: "delivered", d: "delivered" });
  expect(["b", "c"].map((id) => repo.show("towline/p/d", `${id}.txt`)).sort()).toEqual(["one", "two"]);
  expect((await towline.ok("task", "logs", "b")).logs[0].text).toBe(`hello from ${repo.show("towline/p/b", "b.txt")}`);
  await towline.ok("land");
  expect(repo.files("main")).toEqual(["README.md", "a.txt", "b.txt", "c.txt", "d.txt"]);
});

import fc from "fast-check";
import { expect, LANDINGS, test } from "../../support/scenario.ts";

/** `TOWLINE_SEEDS=1-50` tries more, and `TOWLINE_SEEDS=7` repeats one. */
const [FIRST, LAST = FIRST] = (process.env.TOWLINE_SEEDS ?? "11-16").split("-").map(Number);
const SEEDS = Array.from({ length: LAST - FIRST + 1 }, (_, index) => FIRST + index);
const MOST_TASKS = 6;

const pick = fc.nat(1000);
const STORY = fc.record({
  layout: fc.constantFrom("join", "join", "chain"),
  restack: fc.constantFrom("merge", "merge", "rebase"),
  tasks: fc.array(
    fc.record({ needs: fc.array(pick, { maxLength: 3 }), edit: fc.constantFrom("own", "rewrite", "undo") }),
    {
      minLength: 4,
      maxLength: MOST_TASKS,
      size: "max",
    },
  ),
  /** Before each landing: what happens to some task that has not landed. Then who lands which, and how. */
  turns: fc.array(
    fc.record({
      event: fc.constantFrom("nothing", "base", "follow-up", "fresh", "by-hand"),
      subject: pick,
      lander: pick,
      how: fc.constantFrom(...LANDINGS, "land", "land --squash"),
    }),
    { minLength: MOST_TASKS, maxLength: MOST_TASKS },
  ),
});

/**
 * Each task adds its own file, and writes its name on its own line of a shared one. It may also rewrite or undo the line
 * of its first need. No two tasks take the same line, so there is one right result and no true conflict.
 */
function storyOf(seed: number) {
  const [{ tasks: drawn, ...rest }] = fc.sample(STORY, { seed, numRuns: 1, unbiased: true });
  const lines = drawn.map((_, index) => `t${index}`);
  const tasks = drawn.map(({ needs: picks, edit }, index) => {
    const needs = [...new Set(index === 0 ? [] : picks.map((each) => each % index))];
    const set = (slot: number, text: string) => `sed -i.old '${3 * slot + 1}s/.*/${text}/' shared; rm shared.old`;
    const [need] = needs;
    const takes = edit !== "own" && lines[need] === `t${need}`;
    if (takes) lines[need] = edit === "undo" ? "-" : `t${need} by t${index}`;
    const run = [set(index, `t${index}`), takes && set(need, lines[need]), `echo $TOWLINE_ATTEMPT > t${index}`];
    return { id: `t${index}`, needs: needs.map((each) => `t${each}`), run: run.filter(Boolean).join("; ") };
  });
  const text = (values: string[]) =>
    values.map((value, index) => `${value}\nbelow ${index}\nabove ${index + 1}`).join("\n");
  return { ...rest, tasks, before: `${text(lines.map(() => "-"))}\n`, after: text(lines) };
}

test.for(SEEDS)(
  "the final base holds every task's change, whatever the graph, edits and landing order: seed %i",
  async (seed, { repo, towline }) => {
    const { layout, restack, tasks, turns, before, after } = storyOf(seed);
    repo.commit({ shared: before });
    const file = repo.plan({ layout, restack, tasks });
    const { tasks: layouts } = await towline.ok("run", file, "--dry-run");
    const expected: Record<string, string> = { "README.md": "A project", shared: after };
    for (const { id } of tasks) expected[id] = "1";
    let plan = await towline.run(file);

    for (const [turn, { event, subject, lander, how }] of turns.entries()) {
      const open = plan.tasks.filter(({ status }) => status === "delivered");
      if (open.length === 0) break;
      const { id, branch } = open[subject % open.length];
      const name = id.slice(2);
      if (event === "base" || event === "by-hand") {
        const extra = event === "base" ? `base-${turn}` : `${name}-hand-${turn}`;
        repo.on(event === "base" ? "main" : branch, () => repo.commit({ [extra]: extra }));
        expected[extra] = extra;
      } else if (event !== "nothing") {
        await towline.ok(...(event === "fresh" ? ["task", "retry", id, "--fresh"] : ["send", id, "Again"]));
        expected[name] = String(Number(expected[name]) + 1);
        for (const path of Object.keys(expected))
          if (event === "fresh" && path.startsWith(`${name}-hand`)) delete expected[path];
      }
      if (event !== "nothing") plan = await towline.run(file);

      const isOpen = (other: string) => open.some((task) => task.id === other);
      const free = open.filter((task) => !layouts.find((each) => each.id === task.id).parents.some(isOpen));
      if (how.startsWith("land")) await towline.ok(...how.split(" "), open[lander % open.length].id);
      else {
        const task = await towline.task(free[lander % free.length].id);
        // A forge cannot rebase a branch that has merges.
        const hasMerges = repo.git("rev-list", "--merges", `${task.parent}..${task.branch}`) !== "";
        repo.landByHand(how === "rebase" && hasMerges ? "squash" : how, task.branch, task.parent);
      }
      plan = await towline.run(file);
      expect(plan.tasks.filter(({ status }) => status === "delivered").length).toBeLessThan(open.length);
    }

    expect(plan.status).toBe("completed");
    expect(Object.fromEntries(repo.files("main").map((path) => [path, repo.show("main", path)]))).toEqual(expected);
  },
);

import { asks, drafted, needing, planOf } from "../steering/drafting.ts";
import { expect, statuses } from "../support/scenario.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { test } from "./support/installed.ts";

test.for(AGENT_KINDS)(
  "with %s, a sentence becomes a plan after one question and one rejected draft, and is delivered",
  async (agent, { repo, server, towline }) => {
    const consult = (attempt: number) => ({ kind: "consult", attempt });
    server.script(consult(1), [
      { run: "git show HEAD:README.md" },
      { run: "echo spoilt > README.md" },
      { run: "git status" },
      { answer: asks("Free text, or a fixed list?", "Free text", "A fixed list") },
    ]);
    server.script(consult(2), [{ answer: planOf(drafted("store"), drafted("search", needing("stor"))) }]);
    server.script(consult(3), [{ answer: planOf(drafted("store"), drafted("search", needing("store"))) }]);
    for (const task of ["store", "search"]) server.script({ task }, [{ run: `echo done > ${task}.txt` }]);
    const command = ["add tags to notes", "--agent", agent, "--yes"] as const;

    const { question } = await towline.runStuck(...command);
    await towline.paste(question.answers[1]);
    const plan = await towline.run(...command);

    expect(statuses(plan)).toEqual({ store: "delivered", search: "delivered" });
    expect(plan.tasks.map(({ verdict }) => verdict)).toEqual(["verified", "verified"]);
    expect(repo.files("towline/add-tags-to-notes/search")).toEqual(["README.md", "search.txt", "store.txt"]);

    // It could read and not write, and all three turns were one session.
    const studied = await server.requested({ ...consult(1), step: 3 });
    const results = studied.history.flatMap(({ from, text }) => (from === "tool" ? text : []));
    expect([results[0], results[2]]).toEqual([
      expect.stringContaining("A project"),
      expect.stringContaining("working tree clean"),
    ]);
    expect((await server.requested(consult(2))).packet).toMatch(/the answer is:\s+A fixed list/);
    const mending = await server.requested(consult(3));
    expect(mending.packet).toContain('needs "stor", which is not in this plan. Did you mean "store"?');
    expect(mending.packet).not.toContain("## The request");
    expect(JSON.stringify(mending.history)).toContain("## The request");
    expect(server.requests.filter(({ kind, attempt }) => kind === "consult" && attempt > 3)).toEqual([]);
  },
);

import { expect, until } from "../support/scenario.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { heldBack, test } from "./support/installed.ts";

const NOTICE = /The task \S+(?= \(.*\) is changing the same lines as you)/g;

test.for([
  { how: "commit", permissions: "full", after: "git commit --all --message Greet" },
  { how: "edit", permissions: "workspace", after: "true" },
])(
  "Claude Code and Codex that $how the same line are each told once, in the turn that is running",
  async ({ permissions, after }, { sandbox, repo, server, towline }) => {
    repo.commit({ "greeting.txt": "hello\n" });
    const greets = (text: string) => ({ run: `echo ${text} $TOWLINE_TASK > greeting.txt && ${after}` });
    const goesOn = heldBack(greets("goodbye"));
    server.script({}, [greets("hello"), goesOn.step]);
    const tasks = AGENT_KINDS.map((agent) => ({ id: agent, agent }));

    const run = towline.runStuck(repo.plan({ permissions, repairs: 0, tasks }), "--yes");
    for (const task of AGENT_KINDS) await server.requested({ task, step: 1 });
    await until(() => sandbox.journals().match(/"type":"sending","message"/g)?.length === 2, 100);
    goesOn.release();
    const plan = await run;

    for (const [task, other] of [AGENT_KINDS, AGENT_KINDS.toReversed()]) {
      const { history } = server.requests.findLast((request) => request.task === task);
      expect(history.flatMap(({ text }) => text.match(NOTICE) ?? [])).toEqual([`The task p/${other}`]);
      expect(await towline.task(task)).toMatchObject({
        status: "delivered",
        attempts: [{ kind: "work", outcome: "finished" }],
        collisions: [{ task: `p/${other}`, files: ["greeting.txt"] }],
      });
    }
    expect((await towline.ok("message", "list")).messages).toMatchObject(
      Array(2).fill({ mode: "notice", state: "delivered", via: "steer" }),
    );
    expect(plan.reason).toMatch(/claude and codex.*greeting\.txt/);
  },
);

test.for(AGENT_KINDS)(
  "%s resolves the conflict between what it needs, and then does its task in the same session",
  async (agent, { repo, server, towline }) => {
    repo.commit({ "greeting.txt": "hello\n" });
    server.script({ kind: "resolve" }, [
      { run: "cat greeting.txt" },
      { run: "echo 'HELLO, world' > greeting.txt" },
      { say: "I kept both." },
    ]);
    server.script({ kind: "work" }, [{ run: "cp greeting.txt card.txt" }]);
    const tasks = [
      { id: "loud", goal: "Shout the greeting.", run: "echo HELLO > greeting.txt", checks: ["grep HELLO *.txt"] },
      { id: "wide", goal: "Greet the world.", run: "echo hello, world > greeting.txt", checks: ["grep world *.txt"] },
      { id: "card", goal: "Print the greeting on a card.", agent, needs: ["loud", "wide"] },
    ];

    await towline.run(repo.plan({ repairs: 0, tasks }), "--yes");

    const { attempts } = await towline.task("card");
    expect(attempts).toMatchObject([
      { kind: "resolve", session: expect.any(String) },
      { kind: "work", session: attempts[0].session },
    ]);
    const { packet, history } = await server.requested({ kind: "resolve", step: 1 });
    expect(packet).toContain("Print the greeting on a card.");
    expect(packet).toMatch(/contract of p\/loud.*Shout the greeting\..*contract of p\/wide.*Greet the world\./s);
    expect(history).toContainEqual({ from: "tool", text: expect.stringMatching(/<{7}.*HELLO.*>{7}/s) });
    const work = await server.requested({ kind: "work" });
    expect(work.history).toContainEqual({ from: "assistant", text: "I kept both." });
    expect(work.packet).toContain("Now do the task itself.");
    expect(repo.git("show", "towline/p/card:card.txt")).toBe("HELLO, world");
    expect(repo.git("branch", "--list", "towline/*", "--no-merged", "towline/p/card")).toBe("");
  },
);

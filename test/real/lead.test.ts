import { expect } from "vitest";
import { heldBack, test } from "./support/installed.ts";

const DECIDES = { answer: { decisions: [{ finding: 1, text: "Told it the file's name.", outcome: "acted" }] } };

test.for(["claude", "codex", "opencode"])(
  "%s as the lead clears a blocked task with no person, and cannot write or land",
  async (leadAgent, { repo, server, towline }) => {
    server.script({ task: "a", attempt: 1 }, [{ run: "touch wrong.txt" }]);
    server.script({ task: "a", attempt: 2 }, [{ run: "touch right.txt" }]);
    server.script({ task: "seat" }, [
      { mcp: "task_context", input: { task: "p/a" } },
      { run: "touch written.txt" },
      { mcp: "send", input: { task: "p/a", text: "The file must be right.txt" } },
      DECIDES,
    ]);
    const plan = repo.plan({
      agent: "claude",
      lead: "on",
      leadAgent,
      repairs: 0,
      tasks: [{ id: "a", checks: ["test -f right.txt"] }],
    });

    await towline.run(plan, "--yes");

    await towline.settled("plan@p");
    expect((await towline.ok("plan", "show", "p")).decisions).toMatchObject([{ subject: "p/a", outcome: "acted" }]);
    const { history, body } = await server.requested({ task: "seat", step: 3 });
    const [context, write] = history.filter(({ from }) => from === "tool").map(({ text }) => text);
    expect(context).toContain("test -f right.txt");
    expect(write).toMatch(/denied|read-only|rejected|only read|refused/i);
    expect(JSON.stringify(body)).not.toMatch(/towline_+land/);
    expect((await server.requested({ task: "a", attempt: 2 })).packet).toContain("The file must be right.txt");
    expect((await towline.ok("usage", "--plan", "p")).total.attempts).toBe(3);
  },
);

test.for(["claude", "codex"])(
  "%s as an operator that Towline runs is steered, and keeps its session",
  async (agent, { repo, server, towline }) => {
    const held = heldBack({ mcp: "plan_list", input: {} });
    const none = { answer: { decisions: [] } };
    server.script({ task: "seat" }, [none]);
    server.script({ task: "seat", attempt: 1 }, [held.step, none]);
    const { seat } = await towline.ok("operator", "--detach", "--agent", agent, "--yes");
    await towline.run(repo.plan({ tasks: ["a"] }));
    expect(server.requests).toEqual([]);

    await towline.ok("send", seat, "What is stuck?");
    await server.requested({ task: "seat" });
    await towline.ok("send", seat, "Only in tags", "--steer", "--id", "m2");
    held.release();
    await towline.settled(seat);
    await towline.ok("send", seat, "And now?");
    await towline.settled(seat);

    expect((await towline.ok("message", "show", "m2")).state).toBe("delivered");
    const { attempts } = await towline.task(seat);
    expect(new Set(attempts.map(({ session }) => session)).size).toBe(1);
    expect(JSON.stringify(server.requests.at(-1).history)).toMatch(/Only in tags.*And now/s);
  },
);

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { DIAMOND, expect } from "../support/scenario.ts";
import { AGENT_KINDS, SETTINGS_FILES } from "./support/agents.ts";
import { test } from "./support/installed.ts";

const CHECK = 'if grep -r bug --include="*.txt" .; then echo "error: a bug is left"; exit 1; fi';

describe.each(AGENT_KINDS)("%s", (agent) => {
  test("delivers a diamond that needs one repair", async ({ sandbox, repo, server, towline }) => {
    for (const task of ["a", "c", "d"]) {
      server.script({ task }, [
        { run: `echo $FROM_USER_SETTINGS > ${task}.txt` },
        { say: `Wrote the file of ${task}.` },
      ]);
    }
    server.script({ task: "b", kind: "work" }, [{ run: "echo bug > b.txt" }, { say: "A first try at b." }]);
    server.script({ task: "b", kind: "repair" }, [{ run: "echo mended > b.txt" }, { say: "Mended b." }]);
    repo.commit({ "AGENTS.md": "Keep every file short.\n" });
    repo.write({ "README.md": "An edit that is not committed\n" });
    const settings = () => readFileSync(join(sandbox.env.HOME, SETTINGS_FILES[agent]), "utf8");
    const before = { settings: settings(), checkout: repo.fingerprint() };

    const plan = await towline.run(repo.plan({ agent, checks: [CHECK], tasks: DIAMOND }), "--yes");

    expect(plan.tasks).toMatchObject(Array(4).fill({ status: "delivered", verdict: "verified" }));
    expect(repo.git("show", ...["a", "b", "c", "d"].map((id) => `towline/p/d:${id}.txt`))).toBe(
      "yes\nmended\nyes\nyes",
    );
    const turns = server.requests.filter(({ step }) => step === 0).map(({ task, kind }) => `${task} ${kind}`);
    expect(turns.sort()).toEqual(["a work", "b repair", "b work", "c work", "d work"]);

    // The repair goes on in the same session and on the same branch.
    const [work, repair] = (await towline.task("b")).attempts;
    expect(work).toMatchObject({ kind: "work", agent, session: expect.any(String) });
    expect(repair).toMatchObject({ kind: "repair", session: work.session });
    expect(repo.git("rev-parse", "towline/p/b^", "towline/p/b")).toBe(`${work.head}\n${repair.head}`);
    const told = await server.requested({ task: "b", kind: "repair" });
    expect(told.history).toContainEqual({ from: "assistant", text: "A first try at b." });
    expect(told.packet).toContain(CHECK);
    expect(told.packet).toContain("b.txt:bug\nerror: a bug is left");

    // A dependent has a session of its own, and learns of its needs from the packet alone.
    const { packet, history } = await server.requested({ task: "d" });
    expect(packet).toMatch(/Already delivered: p\/b.*A b\.txt.*Mended b\..*Already delivered: p\/c/s);
    expect(packet).toMatch(/Already delivered: p\/c.*A c\.txt.*Wrote the file of c\./s);
    expect(packet).toContain("Keep every file short.");
    expect(history.filter(({ from }) => from === "assistant")).toEqual([]);

    expect((await towline.exec("task", "logs", "b")).stdout).toMatch(/echo mended > b\.txt.*Mended b\./s);
    expect({ settings: settings(), checkout: repo.fingerprint() }).toEqual(before);
  });

  test("is not started before the user agrees", async ({ repo, server, towline }) => {
    server.script({}, [{ run: "touch a.txt" }]);

    const { code, error } = await towline.json("run", repo.plan({ agent, tasks: ["a"] }));

    expect({ code, error }).toMatchObject({ code: 2, error: { code: "consent_needed" } });
    expect(server.requests).toEqual([]);
    await towline.paste(error.fix);
    expect(repo.files("towline/p/a")).toContain("a.txt");
  });
});

import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { profileOf } from "../../src/agents/profiles.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { driverRig, textsIn } from "./support/driver-rig.ts";

const EDITS = {
  claude: (path: string) => ({ tool: "Write", input: { file_path: path, content: "new\n" } }),
  codex: (path: string) => ({
    tool: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\n`,
  }),
};

const UNSANDBOXED = {
  claude: (command: string) => ({ tool: "Bash", input: { command, dangerouslyDisableSandbox: true } }),
  codex: (cmd: string) => ({
    tool: "exec_command",
    input: { cmd, sandbox_permissions: "require_escalated", justification: "Needed" },
  }),
};

async function loopbackSite() {
  const visits: unknown[] = [];
  const site = createServer((request, response) => response.end(String(visits.push(request.url))));
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  return { visits, url: `http://127.0.0.1:${(site.address() as AddressInfo).port}/page` };
}

describe.each(AGENT_KINDS)("%s", (kind) => {
  test.each([
    ["workspace", false],
    ["full", true],
  ] as const)("with %s, a command writes beside the worktree: %s", async (permissions, outside) => {
    const { server, has, start } = await driverRig(kind);
    server.script({}, [{ run: 'for name in inside ../outside; do touch "$name"; done' }]);

    const { host, result } = start({ permissions });

    expect(await result).toMatchObject({ outcome: "finished" });
    expect([has("inside"), has("../outside")]).toEqual([true, outside]);
    expect(host.questions).toEqual([]);
  });

  test.each(["workspace", "ask"] as const)(
    "with %s, only an edit outside the worktree is a question",
    async (permissions) => {
      const { server, root, worktree, has, start } = await driverRig(kind);
      server.script({}, [EDITS[kind](join(worktree, "new.txt")), EDITS[kind](join(root, "outside"))]);

      const { host, result } = start({ permissions });

      // A denied tool still ends in a finished turn.
      expect(await result).toMatchObject({ outcome: "finished" });
      expect([has("new.txt"), has("../outside")]).toEqual([true, false]);
      expect(host.questions).toEqual([expect.stringContaining(join(root, "outside"))]);
      expect(host.activities[0]).toMatch(/^\w+: new.txt$/);
      expect(host.text).toContain("! Denied: ");
    },
  );

  test.each([true, false])("leaving the sandbox is a question, answered %s", async (allowed) => {
    const { server, has, start } = await driverRig(kind);
    server.script({}, [UNSANDBOXED[kind]("touch ../outside")]);
    const { host, result } = start();
    host.answer = async () => allowed;

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(host.questions).toEqual([expect.stringMatching(/outside the sandbox: .*touch \.\.\/outside/)]);
    expect(has("../outside")).toBe(allowed);
  });

  test.each([true, false])("network: %s", async (network) => {
    const { server, start } = await driverRig(kind);
    const { visits, url } = await loopbackSite();
    // Claude Code's commands reach the network through its proxy, which they skip for loopback unless told.
    server.script({}, [{ run: `curl --silent --noproxy '' ${url}` }]);

    const { host, result } = start({ network });

    expect(await result).toMatchObject({ outcome: "finished" });
    expect(visits).toEqual(network ? ["/page"] : []);
    expect(host.questions).toEqual(kind === "claude" && !network ? ["Connect to 127.0.0.1"] : []);
  });

  test("git reads the borrowed objects, and sees only the work", async () => {
    const { server, start } = await driverRig(kind);
    server.script({}, [{ run: "touch work; git log --format=%s; git status --porcelain; echo end" }]);

    await start().result;

    expect(textsIn(await server.requested({ step: 1 })).replaceAll("\\n", "\n")).toContain(
      "The first commit\n?? work\nend",
    );
  });
});

describe("claude alone", () => {
  test("it can commit all in its sandbox, and the exclude file is as it was", async () => {
    const { server, worktree, git, start } = await driverRig("claude");
    const excludes = () => readFileSync(join(worktree, ".git/info/exclude"), "utf8");
    const before = excludes();
    server.script({}, [{ run: "touch work && git add -A && git commit -m Work" }]);

    await start().result;

    expect(git("show", "--format=%s", "--name-only")).toBe("Work\n\nwork\n");
    expect(git("status", "--porcelain", "--ignored")).toBe("");
    expect(excludes()).toBe(before);
  });

  test("a real file with a placeholder's name is kept, and can be committed", async () => {
    const { server, worktree, git, start } = await driverRig("claude");
    server.script({}, [{ run: "true" }, EDITS.claude(join(worktree, ".vscode/tasks.json")), { run: "true" }]);
    const { host, result } = start();
    host.answer = async () => true;

    await result;

    expect(git("status", "--porcelain", "--untracked-files=all")).toBe("?? .vscode/tasks.json\n");
  });

  test("where its sandbox cannot run, it says so and runs commands unconfined", async () => {
    const { server, root, env, has, start } = await driverRig("claude");
    mkdirSync(join(root, "broken"));
    writeFileSync(join(root, "broken/bwrap"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    const agent = { name: "claude", kind: "claude", model: null, command: null } as const;
    const confined = () => profileOf(agent, { permissions: "workspace", network: false }, env).confined;
    expect(confined()).toBe(true);
    env.PATH = join(root, "broken") + delimiter + env.PATH;
    server.script({}, [{ run: "touch ../outside" }]);

    const { host, result } = start();

    expect(await result).toMatchObject({ outcome: "finished" });
    expect([confined(), has("../outside"), host.questions]).toEqual([
      process.platform === "darwin",
      process.platform !== "darwin",
      [],
    ]);
  });
});

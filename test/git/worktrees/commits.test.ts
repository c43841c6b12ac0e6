import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { expect, isRunning, statuses, test, testWith, until, WRITES_OWN_FILE } from "../../support/scenario.ts";
import { byAttempt, keepsPacket, packetOf, shell } from "./support.ts";

const JOIN = ["a", "b", { id: "c", needs: ["a", "b"] }];
const REFUSES_TODO = "#!/bin/sh\nif git grep --cached -q 'TO[D]O'; then echo 'no loose ends'; exit 1; fi\n";

test("with no identity, commits are Towline's, and follow commitMessage", async ({ sandbox, repo, towline }) => {
  sandbox.write("user/.gitconfig", "[user]\nuseConfigOnly = true\n");
  await towline.run(repo.plan({ commitMessage: "#{{attempt}} {{plan}}/{{task}}: {{title}} ({{kind}})", tasks: JOIN }));

  expect(repo.git("log", "--format=%ae %s", "--first-parent", "main..towline/p/c").split("\n")).toEqual([
    "towline@localhost #1 p/c: Do c (work)",
    "towline@localhost Join a and b",
    "towline@localhost #1 p/a: Do a (work)",
  ]);
});

test("an identity that includeIf gives the user's folder is used", async ({ sandbox, repo, towline }) => {
  const file = sandbox.write("user/work/.gitconfig", "[user]\nemail = work@localhost\n");
  repo.git("config", "--global", `includeIf.gitdir:${repo.root}/.path`, file);
  await towline.run(repo.plan({ tasks: ["a"] }));

  expect(repo.git("log", "-1", "--format=%an %ae %ce", "towline/p/a")).toBe("Test work@localhost work@localhost");
});

testWith("command -v ssh-keygen")(
  "a locked ssh key stops the plan before dispatch, and once unlocked signs every commit",
  async ({ sandbox, repo, towline }) => {
    shell(sandbox, sandbox.root, "ssh-keygen -q -t ed25519 -a 1 -N sesame -f key");
    const signers = sandbox.write("signers", `test@localhost ${readFileSync(sandbox.path("key.pub"), "utf8")}`);
    repo.git("config", "gpg.format", "ssh");
    repo.git("config", "gpg.ssh.allowedSignersFile", signers);
    repo.git("config", "user.signingKey", sandbox.path("key.pub"));
    repo.git("config", "commit.gpgSign", "true");
    const { reason, fix } = await towline.runStuck(repo.plan({ tasks: JOIN }));

    expect(reason).toContain("signing fails without a prompt");
    expect(existsSync(sandbox.path("home/worktrees"))).toBe(false);

    const env = { SSH_AUTH_SOCK: sandbox.path("agent") };
    const agent = spawn("ssh-agent", ["-D", "-a", env.SSH_AUTH_SOCK], { env: sandbox.env, stdio: "ignore" });
    const exited = once(agent, "exit");
    try {
      await until(() => existsSync(env.SSH_AUTH_SOCK));
      const asks = { SSH_ASKPASS: sandbox.program("askpass", "echo sesame"), SSH_ASKPASS_REQUIRE: "force" };
      shell(sandbox, sandbox.root, "ssh-add key", { ...env, ...asks });
      await towline.with({ env }).paste(fix);
      await towline.settled();
    } finally {
      agent.kill();
      await exited;
    }
    expect(repo.git("log", "--format=%G?", "main..towline/p/c")).toBe("G\nG\nG\nG");
  },
);

testWith("gpg --version")(
  "a locked gpg key is caught with no prompt, and once unlocked signs every commit",
  async ({ sandbox, repo, towline }) => {
    const gpg = (args: string) => shell(sandbox, sandbox.root, `gpg --batch --pinentry-mode loopback ${args}`);
    const pinentry = sandbox.program("pinentry", sandbox.log("prompts", "asked"));
    shell(sandbox, sandbox.root, "mkdir -m 700 user/.gnupg");
    sandbox.write("user/.gnupg/gpg-agent.conf", `pinentry-program ${pinentry}\ns2k-count 65536\n`);
    const agent = Number(/\d+/.exec(shell(sandbox, sandbox.root, "gpg-connect-agent 'getinfo pid' /bye"))[0]);
    try {
      gpg("--passphrase sesame --quick-generate-key 'Test <test@localhost>' ed25519 sign");
      shell(sandbox, sandbox.root, "gpg-connect-agent reloadagent /bye");
      repo.git("config", "commit.gpgSign", "true");
      const { reason, fix } = await towline.runStuck(repo.plan({ tasks: JOIN }));
      expect(reason).toContain("signing fails without a prompt");

      gpg("--passphrase sesame --output - --sign /dev/null");
      await towline.paste(fix);
      await towline.settled();
      expect(repo.git("log", "--format=%G?", "main..towline/p/c")).toBe("G\nG\nG\nG");
      expect(sandbox.lines("prompts")).toEqual([]);
    } finally {
      process.kill(agent);
      await until(() => !isRunning(agent));
    }
  },
);

const PLACES = {
  ".git/hooks": { folder: ".git/hooks", setting: undefined, tracked: false },
  "a committed core.hooksPath": { folder: "hooks", setting: "hooks", tracked: true },
  "a generated core.hooksPath": { folder: ".tool/_", setting: ".tool/_", tracked: false },
  "an absolute core.hooksPath": { folder: ".git/mine", setting: "ROOT/.git/mine", tracked: false },
};

test.for(Object.keys(PLACES))(
  "a refusal by a hook in %s is repaired, and setup's hooks stay out of the user's repository",
  async (place, { sandbox, repo, towline }) => {
    const { folder, setting, tracked } = PLACES[place];
    repo[tracked ? "commit" : "write"]({ [`${folder}/pre-commit`]: REFUSES_TODO }, 0o755);
    if (setting) repo.git("config", "core.hooksPath", setting.replace("ROOT", repo.root));
    const hook = sandbox.program("marks", 'echo "Marked: yes" >> "$1"');
    const before = repo.fingerprint();
    await towline.run(
      repo.plan({
        setup: `cp ${hook} "$(git rev-parse --git-path hooks)/commit-msg"`,
        run: `${keepsPacket(sandbox)}; ${byAttempt("echo TODO > a.txt", WRITES_OWN_FILE)}`,
        tasks: ["a"],
      }),
    );

    expect(packetOf(sandbox, "a", 2)).toMatch(/\(repair\).*git commit.*no loose ends/s);
    expect(repo.git("log", "--format=%B", "main..towline/p/a")).toContain("Marked: yes");
    expect(repo.git("diff", "--name-only", "main", "towline/p/a")).toBe("a.txt");
    expect(repo.fingerprint()).toEqual(before);
  },
);

test("a retry uses a hook that the user has mended, and setup may choose other hooks", async ({
  sandbox,
  repo,
  towline,
}) => {
  repo.write({ ".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n" }, 0o755);
  repo.git("config", "core.hooksPath", ".git/hooks");
  const own = { id: "own", setup: "git config core.hooksPath .git/none" };
  const plan = await towline.runStuck(repo.plan({ repairs: 0, tasks: ["a", own] }));
  expect(statuses(plan)).toEqual({ a: "blocked", own: "delivered" });

  repo.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${sandbox.log("hook")}\n` });
  await towline.paste(plan.tasks[0].fix);
  expect(statuses(await towline.settled()).a).toBe("delivered");
  expect(sandbox.lines("hook")).toEqual(["a"]);
});

// Runs the example's plan on a copy of the example, in a home of its own, and lands it there.
// Arguments go on to `towline run`.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const own = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const args = process.argv.slice(2);
const hasRealAgent = args.some((arg) => arg.startsWith("--agent"));
const folder = realpathSync(mkdtempSync(join(tmpdir(), "towline-demo-")));
const [project, home, bin] = ["notes", "home", "bin"].map((name) => join(folder, name));

cpSync(own("examples/notes"), project, { recursive: true });
// A real agent must not find the answers lying around.
if (hasRealAgent) rmSync(join(project, "scripted-agent"), { recursive: true });
const settings = ["user.name=Towline", "user.email=towline@localhost", "commit.gpgsign=false"].flatMap((each) => [
  "-c",
  each,
]);
for (const command of ["init --initial-branch=main", "add --all", "commit --no-verify --message=Start"]) {
  execFileSync("git", [...settings, ...command.split(" ")], { cwd: project, stdio: "pipe" });
}
mkdirSync(home, { mode: 0o700 });
if (!hasRealAgent) writeFileSync(join(home, "towline.yaml"), "keepAwake: false\n");
mkdirSync(bin);
const launcher = `#!/bin/sh\nTOWLINE_HOME="${home}" exec "${process.execPath}" "${own("dist/towline.cjs")}" "$@"\n`;
writeFileSync(join(bin, "towline"), launcher, { mode: 0o755 });

console.log(`This runs plan.yaml on a copy of a small notes program, in ${project}

    tags ─┬─ search ─┬─ cli
          └─ export ─┘
`);
console.log(
  hasRealAgent
    ? "A real agent does the work, on your own account.\n"
    : `No model is called and no account is needed: a \`command\` agent plays back prepared work.
Its first try at search has a bug, which the tests catch and a repair mends.
For a real agent: npm run demo -- --agent claude\n`,
);

// Ctrl-C is for Towline, which then says how to go on.
process.on("SIGINT", () => {});
const towline = (...words) => spawnSync(join(bin, "towline"), words, { cwd: project, stdio: "inherit" }).status;
let status = towline("run", "plan.yaml", ...args);
const endsEarly = args.some((arg) => ["--dry-run", "--draft", "--detach", "--help"].includes(arg));
for (const command of ["plan diff tags --stat", "land tags"]) {
  if (status !== 0 || endsEarly) break;
  console.log(`\n$ towline ${command}`);
  status = towline(...command.split(" "));
}
console.log(`
To use the commands above, or see the branches with \`git log --graph --oneline --all\`, first:
  cd "${project}" && PATH="${bin}:$PATH"`);
process.exitCode = status ?? 1;

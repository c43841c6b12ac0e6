import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, inScratch, median, time } from "./support.js";

function writeFiles(root, count) {
  for (let number = 0; number < count; number++) {
    const folder = join(root, `folder-${Math.floor(number / 25)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${number}.js`), `export const value = ${number};\n`.repeat(40));
  }
}

/** The median time in a chain from an agent's last act to the first of the next, beside that of a bare Node. */
function timeHandOff({ files, dependencies, links }) {
  return inScratch(async ({ root, options }) => {
    writeFiles(options.cwd, files);
    writeFiles(join(root, "packages"), dependencies);
    writeFileSync(join(options.cwd, ".gitignore"), "node_modules\n");
    for (const command of ["add --all", "-c gc.auto=0 commit --quiet --message=Fill", "gc --quiet"])
      execFileSync("git", command.split(" "), options);
    // An agent takes time, in which the next one's worktree could be made.
    const command = `: > '${root}'/began-$TOWLINE_TASK; sleep ${files > 1000 ? 8 : 2}; echo done > $TOWLINE_TASK; : > '${root}'/ended-$TOWLINE_TASK`;
    const tasks = Array.from({ length: links + 1 }, (_, at) => ({ title: `t${at}`, needs: at ? [`t${at - 1}`] : [] }));
    const setup = dependencies > 0 ? `cp -R '${root}/packages' node_modules` : null;
    const plan = {
      agent: "script",
      agents: { script: { kind: "command", command } },
      setup,
      setupAhead: true,
      checks: ["true"],
      tasks,
    };
    writeFileSync(join(root, "bench.json"), JSON.stringify(plan));
    await time(process.execPath, [CLI, "run", join(root, "bench.json")], options);
    const at = (name) => statSync(join(root, name)).mtimeMs;
    const gaps = tasks.slice(1).map(({ title, needs }) => at(`began-${title}`) - at(`ended-${needs}`));
    await time(process.execPath, [CLI, "controller", "stop"], options);
    const bare = [];
    while (bare.length < 21) bare.push(await time(process.execPath, ["-e", "0"], options));
    const detail = `${median(gaps).toFixed(0)} ms against ${median(bare).toFixed(0)} ms`;
    return { value: median(gaps) / median(bare), unit: "×", detail };
  });
}

export async function handOff() {
  return [
    {
      name: "hand-off in 1,000 files, against node -e 0",
      target: 10,
      ...(await timeHandOff({ files: 1000, dependencies: 0, links: 9 })),
    },
    {
      name: "the same in 10,000, with 10,000 installed",
      ...(await timeHandOff({ files: 10_000, dependencies: 10_000, links: 3 })),
    },
  ];
}

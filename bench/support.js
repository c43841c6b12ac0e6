import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/towline.cjs", import.meta.url));

/** Gives `work` a small repository and a home of its own, and removes both afterwards. */
export async function inScratch(work) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "towline-bench-")));
  const [project, home] = [join(root, "project"), join(root, "home")];
  // Only these, since a variable such as NODE_EXTRA_CA_CERTS slows every Node alike and flatters the ratios.
  const options = { cwd: project, env: { PATH: process.env.PATH, HOME: root, TOWLINE_HOME: home } };
  for (const folder of [project, home]) mkdirSync(folder);
  writeFileSync(join(root, ".gitconfig"), "[user]\nname = Bench\nemail = bench@localhost\n");
  writeFileSync(join(home, "towline.yaml"), "keepAwake: false\n");
  for (let number = 0; number < 20; number++) writeFileSync(join(project, `file-${number}.txt`), `${number}\n`);
  for (const command of ["init --initial-branch=main", "add --all", "commit --message=Start"]) {
    execFileSync("git", command.split(" "), options);
  }
  try {
    return await work({ root, options });
  } finally {
    for (const stop of [
      ["web", "--stop"],
      ["controller", "stop"],
    ])
      execFileSync(process.execPath, [CLI, ...stop], options);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** The wall time in milliseconds of a program, which must succeed. */
export function time(program, args, options) {
  const start = performance.now();
  return new Promise((resolve, reject) => {
    spawn(program, args, { ...options, stdio: ["ignore", "ignore", "inherit"] })
      .on("error", reject)
      .on("exit", (code) =>
        code === 0
          ? resolve(performance.now() - start)
          : reject(new Error(`${program} ${args.join(" ")} exited with ${code}`)),
      );
  });
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The same numbers from 0 to 1 for the same seed. */
export function seeded(seed) {
  let state = seed * 7919;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Runs a command in the scratch home, and gives its `data`. */
export function towlineIn({ options }) {
  // The reply for a plan of 10,000 tasks is larger than the default buffer.
  const unbounded = { ...options, maxBuffer: Number.POSITIVE_INFINITY };
  return (...args) => JSON.parse(execFileSync(process.execPath, [CLI, ...args, "--json"], unbounded)).data;
}

/** Gives the first truthy result of `look`. */
export async function until(what, look, { patience = 30_000, every = 25 } = {}) {
  for (const start = performance.now(); performance.now() - start < patience; await sleep(every)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Waited ${patience / 1000} s for ${what}`);
}

/** Loads a file of this folder that imports TypeScript sources, by bundling it into `root`. */
export async function loadBundled(root, name) {
  const { build } = await import("rolldown");
  const file = join(root, "parts", "parts.mjs");
  await build({
    input: fileURLToPath(new URL(name, import.meta.url)),
    platform: "node",
    external: /^[^./]/,
    output: { file, codeSplitting: false },
  });
  // The bundle looks beside itself for its packages and for the GitHub stand-in's schema.
  for (const folder of ["node_modules", "test/support/github/fixtures"])
    symlinkSync(fileURLToPath(new URL(`../${folder}`, import.meta.url)), join(root, "parts", basename(folder)));
  return import(pathToFileURL(file));
}

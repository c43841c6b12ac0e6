import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fillStore } from "./catalog-store.js";
import { CLI, inScratch, median } from "./support.js";

const ROUNDS = 21;
const SIZES = [
  { size: 10_000, target: 2 },
  { size: 100_000, target: 2.5 },
];

/** On Linux, `maxRSS` starts from that of the parent, which has just built a store. */
const REPORT_PEAK = `process.on("exit", () => {
  const { existsSync, readFileSync, writeSync } = require("node:fs");
  const status = existsSync("/proc/self/status") && readFileSync("/proc/self/status", "utf8");
  writeSync(1, "\\n" + (status ? /VmHWM:\\s+(\\d+)/.exec(status)[1] : process.resourceUsage().maxRSS));
});`;

/** Output goes to a pipe, as it does for an agent or a script. */
const node = (args, options) => execFileSync(process.execPath, args, { ...options, encoding: "utf8" });

function timed(args, options) {
  const start = performance.now();
  node(args, options);
  return performance.now() - start;
}

/** The first page's cursor, moved to the given task. Walking there would take thousands of commands. */
function deepCursor(options, { createdAt, id }) {
  const { nextCursor } = JSON.parse(node([CLI, "task", "list", "--json"], options)).data;
  const [, newest, , mark] = Buffer.from(nextCursor, "base64url").toString().split(" ");
  return Buffer.from(`${createdAt} ${newest} ${id} ${mark}`).toString("base64url");
}

function pagesOf(cursor) {
  const flags = {
    first: "",
    "deep cursor": `--cursor ${cursor}`,
    "--limit 100": "--limit 100",
    "--all": "--all",
    "--project": "--project project-3",
    "--plan": "--plan large",
    "--status, common": "--status landed",
    "--status, rare": "--status verifying",
    "--attention questions": "--attention questions",
    "--attention jobs": "--attention jobs",
    "--attention unknown": "--attention unknown",
    "--attention work": "--attention work",
    "--plan and --project": "--plan large --project project-1",
    "--plan and --attention": "--plan large --attention work",
  };
  const json = Object.entries(flags).map(([name, each]) => [name, `${each} --json`]);
  return [...json, ["first, as text", ""]].map(([name, each]) => ({
    name,
    args: [CLI, "task", "list", ...each.split(" ").filter(Boolean)],
    times: [],
  }));
}

function measure({ size, target }) {
  return inScratch((scratch) => {
    const { root, options } = scratch;
    const pages = pagesOf(deepCursor(options, fillStore(scratch, size)));
    const preload = join(root, "report-peak.cjs");
    writeFileSync(preload, REPORT_PEAK);
    const peaks = pages.map(({ name, args }) => {
      const output = node(["--require", preload, ...args], options);
      if (output.includes('"tasks":[]')) throw new Error(`The page "${name}" is empty, so it measures nothing`);
      return Number(output.split("\n").at(-1)) / 1024;
    });

    const bare = pages.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, { args, times }] of pages.entries()) {
        bare[index].push(timed(["-e", "0"], options));
        times.push(timed(args, options));
      }
    }
    const tasks = `${size.toLocaleString("en-US")} tasks`;
    const peak = Math.max(...peaks);
    return [
      ...pages.map(({ name, times }, index) => ({
        name: `${tasks}: ${name}`,
        value: median(times) / median(bare[index]),
        unit: "×",
        target,
        detail: `${median(times).toFixed(1)} ms against ${median(bare[index]).toFixed(1)} ms`,
      })),
      { name: `${tasks}: peak memory`, value: peak, unit: " MiB", target: 80, detail: pages[peaks.indexOf(peak)].name },
    ];
  });
}

export async function catalog() {
  const results = [];
  for (const each of SIZES) results.push(...(await measure(each)));
  return results;
}

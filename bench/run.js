// Runs every benchmark, or those named as arguments, and fails if a target is missed.
import { cpus } from "node:os";
import { catalog } from "./catalog.js";
import { graph, largeGraph } from "./graph.js";
import { handOff } from "./hand-off.js";
import { machines } from "./machines.js";
import { machinesLoad } from "./machines-load.js";
import { report } from "./report.js";
import { largePlan, oldEvents } from "./scale.js";
import { sessions } from "./sessions.js";
import { startUp } from "./start-up.js";
import { steer } from "./steer.js";
import { watch } from "./watch.js";
import { webGraph } from "./web-graph.js";
import { webLog } from "./web-log.js";
import { webOverview } from "./web-overview.js";

const BENCHMARKS = {
  "start-up": startUp,
  graph,
  "large-graph": largeGraph,
  "hand-off": handOff,
  "large-plan": largePlan,
  "old-events": oldEvents,
  sessions,
  steer,
  watch,
  catalog,
  report,
  "web-overview": webOverview,
  "web-graph": webGraph,
  "web-log": webLog,
  machines,
  "machines-load": machinesLoad,
};
const DECIMALS = { "×": 2, "%": 1, " s": 1 };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(", ")}`);
  process.exit(2);
}

console.log(`Node ${process.versions.node} on ${cpus().length} × ${cpus()[0]?.model}\n`);
for (const benchmark of names) {
  for (const { name, value, unit, target, atLeast, detail } of await BENCHMARKS[benchmark]()) {
    const figure = `${value.toFixed(DECIMALS[unit] ?? 0)}${unit}`;
    const isMet = target === undefined || (atLeast ? value >= target : value <= target);
    const aim = target === undefined ? "no target" : `target ${atLeast ? "at least " : ""}${target}${unit}`;
    console.log(`${isMet ? "ok    " : "MISSED"}  ${name.padEnd(56)}${figure.padStart(8)}  (${aim}; ${detail})`);
    if (!isMet) process.exitCode = 1;
  }
}

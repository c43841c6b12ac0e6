// The entry of the simulation's bundle: `node simulation.cjs <first seed> <last seed> [<planted fault>]`.
import { replaceGit } from "./git/run.ts";
import { scheduler } from "./machine/scheduler.ts";
import { programs } from "./node/child-process.ts";
import { replaceGlobals } from "./node/globals.ts";
import { findProgram } from "./programs.ts";
import { runSeed } from "./story.ts";
import { violate, world } from "./world.ts";

async function main([first, last, planted = ""]: string[]) {
  world.planted = planted;
  for (let seed = Number(first); seed <= Number(last); seed++) {
    const outcome = await runSeed(seed);
    process.stdout.write(`${JSON.stringify(outcome)}\n`);
    if (planted && outcome.violation) return;
  }
}

process.on("unhandledRejection", (error: Error) => {
  const { running } = scheduler;
  if (running?.isAlive !== false) violate("no error of programming", `${running} fails with ${error.stack}`);
});
programs.find = findProgram;
replaceGlobals();
replaceGit();
main(process.argv.slice(2)).catch((error) => {
  process.stderr.write(`${error.stack}\n`);
  process.exitCode = 1;
});

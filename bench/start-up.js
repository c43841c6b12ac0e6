import { CLI, inScratch, median, time } from "./support.js";

const PAIRS = 41;

export function startUp() {
  return inScratch(async ({ options }) => {
    const flags = ["--version", "--help"];
    const [bare, ...own] = [[], [], []];
    for (let pair = 0; pair < PAIRS; pair++) {
      bare.push(await time(process.execPath, ["-e", "0"], options));
      for (const [index, flag] of flags.entries()) own[index].push(await time(process.execPath, [CLI, flag], options));
    }
    return flags.map((flag, index) => ({
      name: `${flag} against node -e 0`,
      value: median(own[index]) / median(bare),
      unit: "×",
      target: 1.5,
      detail: `${median(own[index]).toFixed(1)} ms against ${median(bare).toFixed(1)} ms`,
    }));
  });
}

import { CLI, inScratch, median, time } from "./support.js";

const PAIRS = 41;

export function startUp() {
  return inScratch(async ({ options }) => {
    const [bare, own] = [[], []];
    for (let pair = 0; pair < PAIRS; pair++) {
      bare.push(await time(process.execPath, ["-e", "0"], options));
      own.push(await time(process.execPath, [CLI, "--version"], options));
    }
    const detail = `${median(own).toFixed(1)} ms against ${median(bare).toFixed(1)} ms`;
    return [{ name: "--version against node -e 0", value: median(own) / median(bare), unit: "×", target: 1.5, detail }];
  });
}

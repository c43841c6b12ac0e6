import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { CLI, inScratch, median } from "./support.js";

const LINES = 100_000;
const LOADS = 5;
const BURSTS = 50;
const BURST = 200;
const FRAMES = 200;

const lines = (from, to) =>
  `seq -f 'line %.0f of the log: ok, a test with a name of about the usual length passed in 12 ms' ${from} ${to}`;

/** The longest time for which the page could not run a timer while `work` went on. */
async function longestBlock(page, work) {
  await page.evaluate(() => {
    let last = performance.now();
    window.longest = 0;
    window.probe = setInterval(() => {
      window.longest = Math.max(window.longest, performance.now() - last);
      last = performance.now();
    }, 4);
  });
  await work();
  return page.evaluate(() => clearInterval(window.probe) ?? window.longest);
}

/** Half the frames move as a wheel does, and half as a dragged scroll bar does. */
async function scroll(element, frames) {
  for (let frame = 0; frame < frames; frame++) {
    element.scrollTop -= frame < frames / 2 ? 120 : element.scrollHeight / (frames / 2);
    await new Promise(requestAnimationFrame);
  }
}

export function webLog() {
  return inScratch(async ({ root, options }) => {
    const towline = (...args) => JSON.parse(execFileSync(process.execPath, [CLI, ...args, "--json"], options)).data;
    const [file, signal] = [join(root, "bench.json"), join(root, "grow")];
    const command = `${lines(1, LINES)}; until [ -e '${signal}' ]; do sleep 0.2; done
      for at in $(seq ${LINES} ${BURST} ${LINES + (BURSTS - 1) * BURST}); do ${lines("$((at + 1))", `$((at + ${BURST}))`)}; sleep 0.1; done
      sleep 600`;
    writeFileSync(
      file,
      JSON.stringify({ agent: "loud", agents: { loud: { kind: "command", command } }, tasks: ["a"] }),
    );
    const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
    try {
      towline("run", file, "--yes", "--detach");
      const { url } = towline("web", "--no-open");
      const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
      const shows = (line) => page.waitForFunction((n) => document.querySelector(`.log-line[data-line="${n}"]`), line);
      const load = async () => {
        const start = performance.now();
        await page.goto(new URL("/tasks/bench/a?tab=transcript", url).href);
        await shows(LINES);
        return performance.now() - start;
      };
      await page.goto(url);
      // The first load also waits for the agent to write the log.
      await load();
      const loads = [];
      while (loads.length < LOADS) loads.push(await load());

      const scrolling = await longestBlock(page, () => page.locator(".viewer-rows").evaluate(scroll, FRAMES));
      await page.getByRole("button", { name: "Go to the end" }).click();
      await shows(LINES);
      const growing = await longestBlock(page, () => {
        writeFileSync(signal, "");
        return shows(LINES + BURSTS * BURST);
      });
      const row = (name, value, target, detail) => ({
        name: `100,000-line log: ${name}`,
        value,
        unit: " ms",
        target,
        detail,
      });
      return [
        row("page load to its last line", median(loads), 2000, `median of ${LOADS}`),
        row("longest block while scrolling", scrolling, 100, `${FRAMES} frames`),
        row("longest block while it grows", growing, 100, `${BURSTS} bursts of ${BURST} lines`),
      ];
    } finally {
      await browser.close();
      towline("web", "--stop");
      towline("plan", "stop", "--now");
    }
  });
}

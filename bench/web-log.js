import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser, longestBlock, signIn } from "./browser.js";
import { inScratch, median, towlineIn } from "./support.js";

const LINES = 100_000;
const LOADS = 5;
const BURSTS = 50;
const BURST = 200;
const FRAMES = 200;

const lines = (from, to) =>
  `seq -f 'line %.0f of the log: ok, a test with a name of about the usual length passed in 12 ms' ${from} ${to}`;

/** Half the frames move as a wheel does, and half as a dragged scroll bar does. */
async function scroll(element, frames) {
  for (let frame = 0; frame < frames; frame++) {
    element.scrollTop -= frame < frames / 2 ? 120 : element.scrollHeight / (frames / 2);
    await new Promise(requestAnimationFrame);
  }
}

export function webLog() {
  return inScratch(async (scratch) => {
    const { root } = scratch;
    const towline = towlineIn(scratch);
    const [file, signal] = [join(root, "bench.json"), join(root, "grow")];
    const command = `${lines(1, LINES)}; until [ -e '${signal}' ]; do sleep 0.2; done
      for at in $(seq ${LINES} ${BURST} ${LINES + (BURSTS - 1) * BURST}); do ${lines("$((at + 1))", `$((at + ${BURST}))`)}; sleep 0.1; done
      sleep 600`;
    writeFileSync(
      file,
      JSON.stringify({ agent: "loud", agents: { loud: { kind: "command", command } }, tasks: ["a"] }),
    );
    const browser = await launchBrowser();
    try {
      towline("run", file, "--yes", "--detach");
      const page = await signIn(browser, scratch);
      const shows = (line) => page.waitForFunction((n) => document.querySelector(`.log-line[data-line="${n}"]`), line);
      const load = async () => {
        const start = performance.now();
        await page.goto("/tasks/bench/a?tab=transcript");
        await shows(LINES);
        return performance.now() - start;
      };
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
      towline("plan", "stop", "--now");
    }
  });
}

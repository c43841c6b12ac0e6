import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { towlineIn } from "./support.js";

export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("/bin/sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Starts the scratch home's dashboard, and gives a page that shows its overview. */
export async function signIn(browser, scratch) {
  const { url } = towlineIn(scratch)("web", "--no-open");
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, baseURL: new URL(url).origin });
  await page.goto(url);
  return page;
}

/** The longest time for which the page could not run a timer, from the start of `work` to the frame after it. */
export async function longestBlock(page, work) {
  await page.evaluate(() => {
    let last = performance.now();
    window.longest = 0;
    window.probe = setInterval(() => {
      window.longest = Math.max(window.longest, performance.now() - last);
      last = performance.now();
    }, 4);
  });
  await work();
  return page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 20)));
    clearInterval(window.probe);
    return window.longest;
  });
}

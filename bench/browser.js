import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { CLI } from "./support.js";

export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("/bin/sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Starts the scratch home's dashboard, and gives a page that shows its overview. */
export async function signIn(browser, { options }) {
  const { data } = JSON.parse(execFileSync(process.execPath, [CLI, "web", "--no-open", "--json"], options));
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, baseURL: new URL(data.url).origin });
  await page.goto(data.url);
  return page;
}

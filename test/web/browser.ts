import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type Browser, chromium, type Page } from "playwright-core";
import { expect } from "vitest";
import { findProgram } from "../../src/agents/installed.ts";
import { test as scenario } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";

export { expect } from "../support/scenario.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium", process.env as Record<string, string>);
  if (!executablePath) throw new Error("These tests need `chromium` on PATH, or its path in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A signed-in page. Its test fails if a script throws, the policy blocks something, or another server is asked. */
export class Dashboard {
  origin = "";
  readonly faults: string[] = [];

  constructor(
    readonly page: Page,
    private readonly towline: Towline,
  ) {
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("dialog", (dialog) => this.faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && this.faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(`${this.origin}/`) || this.faults.push(request.url()));
  }

  async open(path = "/") {
    if (!this.origin) {
      const { url } = await this.towline.ok("web", "--no-open");
      this.origin = new URL(url).origin;
      await this.page.goto(url);
      if (path === "/") return this.page;
    }
    await this.page.goto(this.origin + path);
    return this.page;
  }

  /** Fails on a serious or critical finding of axe, in either theme. */
  async expectAccessible() {
    await this.page.evaluate(AXE);
    for (const colorScheme of ["dark", "light"] as const) {
      await this.page.emulateMedia({ colorScheme });
      const { violations, passes } = await this.page.evaluate("axe.run()");
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(passes.length).toBeGreaterThan(10);
      expect(
        serious.map(({ id, nodes }) => [
          id,
          nodes.slice(0, 3).map(({ html, failureSummary }) => `${html} ${failureSummary}`),
        ]),
        `${colorScheme}: ${this.page.url()}`,
      ).toEqual([]);
    }
  }

  /** At a phone's width, nothing may stick out of the page. */
  async expectFitsPhone() {
    const size = this.page.viewportSize();
    await this.page.setViewportSize({ width: 375, height: 720 });
    await expect.poll(() => this.page.evaluate("document.documentElement.scrollWidth"), { timeout: 10_000 }).toBe(375);
    await this.page.setViewportSize(size);
  }
}

export const test = scenario.extend<{ browser: Browser; dashboard: Dashboard }>({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await launchBrowser();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  dashboard: async ({ browser, towline }, use) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 900 } });
    const dashboard = new Dashboard(await context.newPage(), towline);
    await use(dashboard);
    await context.close();
    expect(dashboard.faults).toEqual([]);
  },
});

import { join } from "node:path";
import { expect } from "vitest";
import { formatCost } from "../../src/core/budget.ts";
import { approves, never } from "../support/model-server.ts";
import { Repo, until } from "../support/scenario.ts";
import { Dashboard, launchBrowser } from "../web/browser.ts";
import { subscribe, test } from "./support/installed.ts";

const HOUR = 3_600_000;

const TASKS = [
  { id: "schema", title: "Store tags", acceptance: ["Old notes open with no tags"] },
  { id: "api", title: "Add and remove tags", needs: ["schema"], agent: "codex" },
  { id: "search", title: "Search by tag", needs: ["schema"] },
  { id: "export", title: "Export tags to Markdown", needs: ["schema"], checks: ["test -f src/front-matter.js"] },
  { id: "sidebar", title: "List tags in the sidebar", needs: ["api"] },
  { id: "docs", title: "Document tags", needs: ["search", "export", "sidebar"] },
];

/** With `TOWLINE_SCREENSHOTS=<folder>` it also takes the README's pictures. */
test("the installed dashboard shows real agents' question, spend and limits", async ({
  sandbox,
  server,
  towline: installed,
}) => {
  subscribe(sandbox);
  sandbox.write("home/towline.yaml", "reviewer: claude\n");
  const repo = Repo.create(sandbox, "notes");
  const towline = installed.with({ cwd: repo.root });
  const limits = {
    fiveHours: { usedPercent: 42, resetsAt: Date.now() + 3 * HOUR },
    sevenDays: { usedPercent: 17, resetsAt: Date.now() + 90 * HOUR },
    extraUsage: "off",
  };
  const writes = { run: `mkdir -p src && echo "export const name = '$TOWLINE_TASK';" > src/$TOWLINE_TASK.js`, limits };
  const question = "Should `tag:work` also match notes tagged `Work`?";
  server.script({}, [writes, { say: "Done.", limits }]);
  server.script({ kind: "review" }, [{ ...approves(), limits }]);
  server.script({ task: "search", attempt: 1 }, [
    writes,
    { mcp: "ask", input: { question, choices: ["Ignore case", "Match exactly"] } },
  ]);
  server.script({ task: "sidebar" }, [writes, never]);
  const plan = {
    title: "Add tags to notes",
    agent: "claude",
    repairs: 0,
    checks: ["node --check src/schema.js"],
    tasks: TASKS,
  };
  await towline.ok("run", repo.plan(plan, "tags"), "--yes", "--detach");
  await server.requested({ task: "sidebar", step: 1 });
  for (const id of ["search", "export"]) await towline.reaches(id, "blocked");

  const browser = await launchBrowser();
  try {
    const dashboard = new Dashboard(
      await browser.newPage({ viewport: { width: 1360, height: 950 }, deviceScaleFactor: 1.25 }),
      towline,
    );
    const page = await dashboard.open();
    const shoot = async (name) => {
      const folder = process.env.TOWLINE_SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
    };
    await page.getByRole("region", { name: "Account limits" }).getByText("42% used").first().waitFor();
    await page.getByRole("button", { name: "Ignore case" }).waitFor();
    const spend = page.getByRole("region", { name: "Spend" });
    await until(
      async () => (await spend.innerText()).includes(formatCost((await towline.ok("usage")).total.cost.total)),
      500,
    );
    await shoot("overview");
    await dashboard.expectAccessible();

    await page.getByRole("link", { name: "Add tags to notes" }).click();
    await page.getByText("Document tags").first().waitFor();
    await page.emulateMedia({ colorScheme: "dark" });
    await shoot("plan");

    await page.goBack();
    await page.getByRole("button", { name: "Ignore case" }).click();
    expect((await server.requested({ task: "search", attempt: 2 })).packet).toContain("Ignore case");
    expect(dashboard.faults).toEqual([]);
  } finally {
    await browser.close();
  }
});

import { defineConfig } from "vitest/config";

const MINUTE = 60_000;
const project = (name, include, testTimeout, rest) => ({
  test: { name, include, testTimeout, hookTimeout: testTimeout, ...rest },
});

export default defineConfig({
  test: {
    // Scenarios mostly wait for other processes, so more workers than cores still pays.
    maxWorkers: 3,
    projects: [
      project("unit", ["{src,web}/**/*.test.ts"], MINUTE),
      project("forges", ["test/forges/**/*.test.ts"], MINUTE),
      project("scenarios", ["test/scenarios/**/*.test.ts"], 1.5 * MINUTE),
      project("git", ["test/git/**/*.test.ts"], 3 * MINUTE),
      project("pulls", ["test/pulls/**/*.test.ts"], 6 * MINUTE),
      project("report", ["test/report/**/*.test.ts"], 3 * MINUTE),
      project("steering", ["test/steering/**/*.test.ts"], 3 * MINUTE),
      project("web", ["test/web/**/*.test.ts"], 3 * MINUTE),
      project("machines", ["test/machines/**/*.test.ts"], 3 * MINUTE),
      project("manual", ["test/manual/**/*.test.ts"], 3 * MINUTE),
      project("faults", ["test/faults/**/*.test.ts"], 3 * MINUTE),
      project("real", ["test/real/**/*.test.ts"], 6 * MINUTE, { globalSetup: "test/real/support/install.ts" }),
    ],
  },
});

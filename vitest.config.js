import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const MINUTE = 60_000;
const project = (name, include, testTimeout, rest) => ({
  test: { name, include, testTimeout, hookTimeout: testTimeout, ...rest },
});

/** Vitest guesses a file's time from its size. These take far longer, and would be left to run alone at the end. */
const LONG = /test\/(real\/(gitea-story|install)|pulls\/story)\.test\.ts$/;

class LongFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => LONG.test(b.moduleId) - LONG.test(a.moduleId));
  }
}

export default defineConfig({
  test: {
    // Scenarios mostly wait for other processes, so more workers than cores still pays.
    maxWorkers: 3,
    sequence: { sequencer: LongFirst },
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

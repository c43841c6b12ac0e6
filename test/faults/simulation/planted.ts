/** Faults to be planted in the real source. Each puts `bad` in the place of the expression `good`, and breaks `rule`. */
export const PLANTED = {
  "a dead host's processes are left running": {
    file: "src/machines/lost-host.ts",
    good: "isFromThisBoot(owner)",
    bad: "false",
    rule: "progress",
  },
  "a process is known by its pid alone": {
    file: "src/system/process-tree.ts",
    good: "row.start !== start",
    bad: "false",
    rule: "only its own processes",
  },
  "a message with no receipt is sent again": {
    file: "src/controller/launching.ts",
    good: 'written && mode !== "notice"',
    bad: "false",
    rule: "a message arrives once",
  },
  "a worktree is removed unsaved": {
    file: "src/host/release.ts",
    good: "![saved, collected, update?.commit].includes(commit)",
    bad: "false",
    rule: "nothing is lost",
  },
  "checks that were cut short count as passed": {
    file: "src/controller/verify/checks.ts",
    good: "!isComplete(launch)",
    bad: "false",
    rule: "delivered means verified",
  },
  "a pull request whose reply was lost is not looked for": {
    file: "src/controller/forge/claim.ts",
    good: "await forge.findPullRequests(headOn(link, branch))",
    bad: "number === null ? [] : await forge.findPullRequests(headOn(link, branch))",
    rule: "one pull request",
  },
  "a pull request that is not listed yet is taken for lost": {
    file: "src/controller/forge/claim.ts",
    good: "isMissed ? [...listed, own] : listed",
    bad: "listed",
    rule: "one pull request",
  },
  "a host goes on with a launch that was voided": {
    file: "src/host/main.ts",
    good: "!claimLaunch(home.launch(spec.id))",
    bad: "claimLaunch(home.launch(spec.id)) && false",
    rule: "no turn twice",
  },
  "running tasks take no slots": {
    file: "src/controller/loop.ts",
    good: "used.get(plan.id) ?? 0",
    bad: "0",
    rule: "slots",
  },
  "usage is added twice": {
    file: "src/store/meters.ts",
    good: "meter.tokens + totalOf(delta)",
    bad: "2 * meter.tokens + totalOf(delta)",
    rule: "usage counts once",
  },
};

import { expect, test } from "vitest";
import { actionOf } from "./actions.ts";

test.each([
  ["towline task retry p/a", "Retry", "run"],
  ["towline task retry p/a && towline task retry p/b", "Retry all 2", "run"],
  ["towline task retry p/a --fresh", "Retry (fresh)", "confirm"],
  ["towline task retry p/a --agent codex", "Retry (with codex)", "run"],
  ["towline task retry p/a --budget cost=5", "Retry", "confirm"],
  ["towline task accept p/a", "Accept", "confirm"],
  ["cd /repo && towline run p.yaml --yes", "Run", "confirm"],
  ["towline plan start p --extra-usage", "Start plan (extra usage)", "confirm"],
  ["towline controller start", "Start controller", "run"],
  ["towline task cancel p/a", "Cancel task", "preview"],
  ["towline plan list", "List plans", "read"],
  ["towline land p --squash", "Land (squash)", "preview"],
  ["towline archive p --landed", "Archive (landed)", "preview"],
  ["towline archive p --landed --dry-run", "Archive (landed, dry run)", "read"],
  ["towline plan show p --watch", "Show plan", "read"],
])("%s is offered as %s", async (command, label, kind) => {
  expect(await actionOf(command)).toMatchObject({ label, kind });
});

test.each([
  "kill -KILL 7",
  "towline task open p/a",
  "towline task retry",
  "towline nothing",
  "cd repo && towline report",
  "git push && towline plan start p",
])("%s has no button", async (command) => expect(await actionOf(command)).toBeUndefined());

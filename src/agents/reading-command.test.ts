import { expect, test } from "vitest";
import { isReadingCommand } from "./reading-command.ts";

test.each([
  "git diff --stat a1b2 c3d4",
  "git diff HEAD~2..HEAD^ -- src/a.ts",
  "git --no-pager log --format='%h %s' -3",
  `git show "HEAD:docs/żółć (old).md"`,
  "git diff --no-ext-diff -- '*.ts'",
])("%s only reads", (command) => {
  expect(isReadingCommand(command)).toBe(true);
});

test.each([
  "git commit -m x",
  "npm test",
  "git diff > out",
  "git log; touch x",
  "git log && touch x",
  "git log\ntouch x",
  "git log | tee x",
  'git log "$(touch x)"',
  "git log `touch x`",
  "git log 'open",
  "git diff --output=x",
  "git diff --out'put' x",
  "git diff --ext-diff",
  "git diff *",
  "git -c core.pager=x log",
  "git -C nested log",
  "GIT_EXTERNAL_DIFF=x git diff",
  "",
  undefined,
])("%j is refused", (command) => {
  expect(isReadingCommand(command)).toBe(false);
});

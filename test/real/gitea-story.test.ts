import { describe } from "vitest";
import { tellStory, WRITES } from "../pulls/story.ts";
import { canRunGitea, giteaTest } from "./support/gitea.ts";

describe.runIf(canRunGitea())("on Gitea", () => {
  const test = giteaTest();
  for (const dropped of [undefined, ...WRITES]) tellStory(test, dropped);
});

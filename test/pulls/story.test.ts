import { describe } from "vitest";
import { standInTest } from "../support/forge/scenario.ts";
import { tellStory, WRITES } from "./story.ts";

// Most of the time goes to the second that GitHub asks for between writes.
describe.concurrent("on the stand-in", () => {
  for (const dropped of [undefined, ...WRITES]) tellStory(standInTest, dropped);
});

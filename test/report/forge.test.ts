import { test } from "../support/forge/scenario.ts";
import { play } from "./case.ts";
import { FORGE } from "./cases/forge.ts";

for (const each of FORGE)
  test(`${each.kind}: ${each.how}`, ({ sandbox, repo, towline, forge }) =>
    play(each, { sandbox, repo, towline, forge }));

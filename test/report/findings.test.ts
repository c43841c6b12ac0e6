import { describe } from "vitest";
import { test } from "../support/scenario.ts";
import { play } from "./case.ts";
import { MAIL } from "./cases/mail.ts";
import { PLANS } from "./cases/plans.ts";
import { RESOURCES } from "./cases/resources.ts";
import { WORKERS } from "./cases/workers.ts";

describe("a finding", () => {
  for (const each of [...PLANS, ...WORKERS, ...MAIL, ...RESOURCES])
    test(`${each.kind}: ${each.how}`, ({ sandbox, repo, towline }) => play(each, { sandbox, repo, towline }));
});

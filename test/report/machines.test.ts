import { test } from "../support/nats.ts";
import { play } from "./case.ts";
import { MACHINES } from "./cases/machines.ts";

for (const each of MACHINES)
  test(`${each.kind}: ${each.how}`, ({ sandbox, repo, towline, cluster }) =>
    play(each, { sandbox, repo, towline, cluster }));

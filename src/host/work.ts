import { driverFor } from "../agents/drivers.ts";
import { attempt } from "./attempt.ts";
import { prepareAhead, view } from "./furnish.ts";
import type { Host } from "./host.ts";
import { release } from "./release.ts";
import { reset } from "./reset.ts";
import { review, sit } from "./review.ts";
import { readBack } from "./turn.ts";
import { verify } from "./verify.ts";

export async function doWork(host: Host): Promise<void> {
  const { work } = host.spec;
  // An upgrade replaces the package's files, so the driver is loaded before anything that takes time.
  const agent = "turn" in work ? work.turn?.agent : "agent" in work && work.agent;
  if (agent) await driverFor(agent);
  switch (work.kind) {
    case "attempt":
      return attempt(host, work);
    case "read-back":
      return readBack(host, work);
    case "verify":
      return verify(host, work);
    case "review":
      return review(host, work);
    case "seat":
      return sit(host, work);
    case "view":
      return view(host, work);
    case "prepare":
      return prepareAhead(host, work);
    case "release":
      return release(host, work);
    case "reset":
      return reset(host, work);
  }
}

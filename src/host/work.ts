import { attempt, view } from "./attempt.ts";
import type { Host } from "./host.ts";
import { release } from "./release.ts";
import { reset } from "./reset.ts";
import { readBack } from "./turn.ts";
import { verify } from "./verify.ts";

export async function doWork(host: Host): Promise<void> {
  const { work } = host.spec;
  switch (work.kind) {
    case "attempt":
      return attempt(host, work);
    case "read-back":
      return readBack(host, work);
    case "verify":
      return verify(host, work);
    case "review":
      return (await import("./review.ts")).review(host, work);
    case "seat":
      return (await import("./review.ts")).sit(host, work);
    case "view":
      return view(host, work);
    case "release":
      return release(host, work);
    case "reset":
      return reset(host, work);
  }
}

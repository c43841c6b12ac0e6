import type { Fingerprint } from "../../core/report/fingerprint.ts";
import { fingerprintOf } from "../../core/report/fingerprint.ts";
import { hashOf } from "../../system/hash.ts";
import type { Context } from "../context.ts";
import { StoreChanges } from "./changes.ts";
import { RestingPulls } from "./pulls.ts";
import type { Report } from "./result.ts";
import { reportFrom } from "./result.ts";
import { catchUp, scopeOfSession, sessionIdOf } from "./session.ts";
import { type Scope, survey } from "./survey.ts";

/** Where only one result can be given, that is the first change. Otherwise each is shown, and the last result is an empty one. */
export async function watchReport(
  context: Context,
  scope: Scope,
  given: { before: Fingerprint | undefined; session: string | undefined },
  full: boolean | undefined,
): Promise<Report> {
  const { surface } = context;
  const session = given.before ? undefined : sessionIdOf(context, given.session);
  const scopeNow = session ? await scopeOfSession(context, scope) : (): Scope => scope;
  const changes = new StoreChanges(context.home);
  const display = await surface.display();
  const pulls = new RestingPulls(context);
  try {
    for (let { before } = given; ; ) {
      const within = scopeNow();
      const found = await survey(context, within, { full, pulls: (plans) => pulls.read(plans) });
      if (session) before = catchUp(context, session, within, found);
      const report = reportFrom(found, before, full);
      const isNews = report.since !== null && report.since.changed.length + report.since.vanished.length > 0;
      if (isNews && !surface.emit) return report;
      if (isNews || !before) {
        await surface.emit?.(report);
        before = fingerprintOf(found.findings, hashOf);
      }
      const next = changes.next(Math.min(found.nextChange, pulls.dueAt) - Date.now());
      if (await context.waitFor(Promise.race([next, display.left.then(() => true)])))
        return reportFrom(found, session ? fingerprintOf(found.findings, hashOf) : before, full);
    }
  } finally {
    changes.close();
    display.close();
  }
}

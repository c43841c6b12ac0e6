import { TowlineError } from "../../core/errors.ts";
import type { Plan } from "../../core/plan.ts";
import { draftInFile, drafts, restLead } from "../../store/drafts.ts";
import { realPath } from "../../system/home.ts";
import type { Context } from "../context.ts";

/** Starting a lead's draft approves its commands, so only the user may. It belongs in the transaction that starts it. */
export function approveDraft({ store, identity }: Pick<Context, "store" | "identity">, { id, file }: Plan): void {
  const draft = drafts.find(store, id) ?? (file ? draftInFile(store, realPath(file)) : undefined);
  if (!draft || draft.state === "approved") return;
  if (identity.role !== "user")
    throw new TowlineError(
      "forbidden",
      `${draft.id} is a lead's draft, and only the user can approve its commands.`,
      draft.command,
    );
  if (draft.id !== id) return;
  drafts.update(store, id, { state: "approved", round: draft.round + 1, rejected: null });
  restLead(store, draft);
}

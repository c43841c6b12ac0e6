import type { Draft } from "../draft.ts";
import { seatOfPlan } from "../seat.ts";
import type { Instant } from "../task.ts";
import type { Finding } from "./finding.ts";
import { homeFinding } from "./finding.ts";

/** A draft whose lead has answered, and which the user has neither approved nor cancelled. */
export interface WaitingDraft extends Pick<Draft, "id" | "project" | "command" | "state" | "round"> {
  projectName: string;
  /** Whether its plan is. */
  isStored: boolean;
  since: Instant;
}

export function draftFinding({ id, projectName, command, state, round, isStored, since }: WaitingDraft): Finding {
  const row =
    state === "drafted"
      ? {
          evidence: "The lead's draft awaits the user's approval. This command shows it, and starts nothing unasked.",
          alternatives: isStored ? [`towline plan cancel ${id}`] : [],
        }
      : {
          evidence: "The lead has answered. This command checks the answer, and goes on to the review.",
          alternatives: [`towline seat release ${seatOfPlan(id)}`],
        };
  return {
    ...homeFinding("draft", id, { ...row, fix: command, since, meaning: String(round) }),
    project: projectName,
    plan: id,
  };
}

import type { Draft, DraftRequest, Judgement } from "../../core/draft.ts";
import type { Repository } from "../../git/repository.ts";
import type { SeatSource } from "../seat/store-seat.ts";
import type { LoadedPlan } from "../submit/load.ts";

/** What a lead works on: a plan of its own, or additions to a tracker's tasks. */
export interface Subject {
  repository: Repository;
  request: DraftRequest;
  schema: object;
  /** The `run` command that names it. */
  again: string;
  /** The same, to have it drafted and not started. */
  asDraft: string;
  /** The draft that there is of it already. */
  find(): Draft | undefined;
  /** For a new draft. It belongs in the transaction that stores that. */
  place(): Pick<Draft, "id" | "name" | "key" | "file">;
  seat(): Promise<SeatSource>;
  judge(draft: Draft, answer: unknown): Promise<Judgement>;
  /** The plan as the draft's file has it now. */
  load(draft: Draft): Promise<LoadedPlan>;
}

import * as z from "zod/mini";
import type { Turn, TurnHost } from "../driver.ts";
import { maybe, text } from "../lenient.ts";
import { placeIn } from "../paths.ts";
import { askUser } from "../permit.ts";
import type { Transcript } from "../transcript.ts";
import type { Item } from "./messages.ts";

const approval = z.object({
  itemId: text,
  command: text,
  reason: text,
  grantRoot: text,
  networkApprovalContext: maybe(z.object({ host: z.string() })),
  permissions: maybe(z.record(z.string(), z.unknown())),
});
type Approval = z.infer<typeof approval>;

/** These want more than a yes or a no. A worker asks such things through its tools. */
const REFUSALS = new Map<string, object>([
  ["item/tool/requestUserInput", { answers: {} }],
  ["mcpServer/elicitation/request", { action: "decline", content: null, _meta: null }],
]);

/** Codex's sandbox keeps these read-only. */
const GUARDED = [".git", ".codex", ".agents", ".aws"];

function isWritable(worktree: string, path: string): boolean {
  const first = placeIn(worktree, path)?.split("/")[0];
  return first !== undefined && !GUARDED.includes(first);
}

/** Answers Codex's requests, each of which it waits for. */
export class Approvals {
  /** A request to edit names only its item. */
  private readonly edits = new Map<string | undefined, string[]>();

  constructor(
    private readonly turn: Turn,
    private readonly host: TurnHost,
    private readonly transcript: Transcript,
  ) {}

  itemStarted(item: Item): void {
    if (item.type !== "fileChange") return;
    this.edits.set(
      item.id,
      item.changes.flatMap(({ path, kind }) => (kind?.move_path ? [path, kind.move_path] : [path])),
    );
  }

  async answer(method: string, params: unknown): Promise<object | undefined> {
    const request = approval.safeParse(params).data ?? approval.parse({});
    if (this.turn.review) return this.refuse(method, request);
    switch (method) {
      case "item/commandExecution/requestApproval":
        return { decision: (await this.mayRun(request)) ? "accept" : "decline" };
      case "item/fileChange/requestApproval":
        return { decision: (await this.mayEdit(request)) ? "accept" : "decline" };
      case "item/permissions/requestApproval": {
        const { permissions = {} } = request;
        const allowed = await this.ask(`Have these permissions for the turn: ${JSON.stringify(permissions)}`, request);
        return { permissions: allowed ? permissions : {}, scope: "turn" };
      }
      default:
        return this.refuse(method, request);
    }
  }

  private refuse(method: string, { itemId }: Approval): object | undefined {
    if (itemId) this.host.callDenied(itemId);
    this.transcript.notice(`Denied a request: ${method}`);
    return REFUSALS.get(method);
  }

  private async ask(question: string, { reason, itemId }: Approval): Promise<boolean> {
    const allowed = await askUser(reason ? `${question} (${reason})` : question, this.host, this.transcript);
    if (!allowed && itemId) this.host.callDenied(itemId);
    return allowed;
  }

  private async mayRun(request: Approval): Promise<boolean> {
    const { command = "an unnamed command", networkApprovalContext: network } = request;
    if (network) return this.turn.network || this.ask(`Connect to ${network.host}`, request);
    return this.ask(`Run outside the sandbox: ${command}`, request);
  }

  private async mayEdit(request: Approval): Promise<boolean> {
    const paths = [...(this.edits.get(request.itemId) ?? []), ...(request.grantRoot ? [request.grantRoot] : [])];
    // The policy that makes each command a question does the same to edits, which are within reach.
    const within = paths.length > 0 && paths.every((path) => isWritable(this.turn.worktree, path));
    return (
      (this.turn.permissions === "ask" && within) || this.ask(`Edit: ${paths.join(", ") || "unnamed files"}`, request)
    );
  }
}

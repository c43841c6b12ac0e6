import type { Answer } from "../github/http.ts";

/** The last four happen only on GitHub. */
export type WriteKind =
  | "push"
  | "create-pull"
  | "update-pull"
  | "create-note"
  | "update-note"
  | "mark-ready"
  | "merge"
  | "enqueue"
  | "rerun"
  | "reply"
  | "board";

interface Trap {
  kind: WriteKind | "*";
  times: number;
}

const UNAVAILABLE: Answer = { status: 503, body: { message: "Service Unavailable" } };

/** What Towline sends to a forge, and the mishaps that a test has in store for it. */
export class Traffic {
  readonly writes: WriteKind[] = [];
  readonly refused: WriteKind[] = [];
  readonly drops: Trap[] = [];
  readonly failures: Trap[] = [];
  onWrite = () => {};

  /** `kind` is undefined for a read. No answer means that the connection is to be cut. */
  async pass(kind: WriteKind | undefined, work: () => Promise<Answer>): Promise<Answer | undefined> {
    if (springs(this.failures, kind)) return UNAVAILABLE;
    const answer = await work();
    if (!kind) return answer;
    if (isRefusal(answer)) {
      this.refused.push(kind);
      return answer;
    }
    this.writes.push(kind);
    this.onWrite();
    return springs(this.drops, kind) ? undefined : answer;
  }
}

function springs(traps: Trap[], kind: WriteKind | undefined) {
  const trap = traps.find((each) => each.times > 0 && [kind, "*"].includes(each.kind));
  if (trap) trap.times--;
  return trap !== undefined;
}

/** GraphQL and git both refuse with a 200. */
function isRefusal({ status, body }: Answer) {
  if (status >= 400) return true;
  return Buffer.isBuffer(body) ? /[\da-f]{4}ng refs\//.test(body.toString()) : Boolean(Object(body).errors);
}

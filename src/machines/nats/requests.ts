import { oneLine } from "../../core/text.ts";
import { LinkError, newId } from "./link.ts";
import { ANSWERS, type Answer, type CommandBody, type Event, type Request } from "./wire.ts";

/** A request that has no answer by then is sent again. The machine does each only once. */
const REPEAT_AFTER = 5000;

interface Open {
  request: Request;
  sentAt: number;
  settle(outcome: { value: unknown } | Error): void;
}

/** What has been asked of one machine. A request stands until it is answered or the machine is given up. */
export class Requests {
  private readonly open = new Map<string, Open>();

  /** `refusal` is why no answer can be expected for now, if none can. */
  constructor(
    private readonly send: (command: CommandBody) => void,
    private readonly refusal: () => Error | undefined,
  ) {}

  ask<Type extends Request["type"]>(request: Request & { type: Type }): Promise<Answer<Type>> {
    return new Promise((resolve, reject) => {
      const refusal = this.refusal();
      if (refusal) return reject(refusal);
      const id = newId();
      const settle: Open["settle"] = (outcome) => {
        this.open.delete(id);
        if (outcome instanceof Error) return reject(outcome);
        const { data, error } = ANSWERS[request.type].safeParse(outcome.value);
        if (error) reject(new Error(`its answer to "${request.type}" cannot be read`));
        else resolve(data as Answer<Type>);
      };
      this.open.set(id, { request, sentAt: performance.now(), settle });
      this.send({ type: "request", id, request });
    });
  }

  take(event: Extract<Event, { type: "answer" | "failure" }>): void {
    const open = this.open.get(event.id);
    if (event.type === "answer") open?.settle({ value: event.value });
    else open?.settle(new (event.mayPass ? LinkError : Error)(oneLine(event.message, 600)));
  }

  /** With `all`, the link or the machine is new. */
  repeat({ all }: { all: boolean }): void {
    for (const [id, each] of this.open) {
      if (!all && performance.now() - each.sentAt < REPEAT_AFTER) continue;
      each.sentAt = performance.now();
      this.send({ type: "request", id, request: each.request });
    }
  }

  abandon(why: Error): void {
    for (const { settle } of this.open.values()) settle(why);
  }
}

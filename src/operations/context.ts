import { planEnvironment } from "../core/environment.ts";
import type { Identity } from "../core/identity.ts";
import type { Environment } from "../core/plan.ts";
import type { PlanEvent } from "../store/events.ts";
import { emptyStore, hasStore, openStore, type Store } from "../store/store.ts";
import { Home, isInside, realPath } from "../system/home.ts";
import type { Board } from "./plan/summary.ts";

/** Shows a plan as it moves. */
export interface Display {
  update(events: PlanEvent[], board: (rows: number) => Board): void;
  close(): void;
  /** Settles when the caller no longer wants to wait. */
  left: Promise<void>;
}

/** Whom the MCP server serves. Each call is made from `cwd` with `variables`, which say who the caller is. */
export interface Service {
  cwd: string;
  variables: NodeJS.ProcessEnv;
  identity: Identity;
  /** How long a call may wait for a plan or for news, in milliseconds. */
  patience: number;
}

/** What a surface lends to an operation. */
export interface Surface {
  note(text: string): void;
  warn(text: string): void;
  /** Absent where nobody can answer. */
  confirm?(question: string, details: string, byDefault?: boolean): Promise<boolean>;
  /** Absent as `confirm` is. These give the choice's index and the user's words, or undefined when the user backs out. */
  choose?(question: string, choices: readonly string[]): Promise<number | undefined>;
  ask?(question: string): Promise<string | undefined>;
  display(): Promise<Display>;
  /** Shows one of the many results of an operation that goes on. Absent where only one can be given. */
  emit?(result: unknown): Promise<void>;
  /** Gives the user's terminal to a program until it exits. Absent where there is no such user. */
  handOver?(argv: string[], options: { cwd: string; env: Environment; started(pid: number): void }): Promise<void>;
  /** Serves the table on stdio until the client leaves. Absent where stdio is not the caller's. */
  serve?(service: Service): Promise<void>;
  /** Gives a recent answer of the forge's to the same question, or else reads it. Absent where all must be fresh. */
  recall?<Value>(key: string, read: () => Promise<Value>): Promise<Value>;
  /** All of stdin. Absent where stdio is not the caller's. */
  readInput?(): string;
}

export class Context {
  readonly home: Home;
  readonly surface: Surface;
  identity: Identity = { role: "user" };
  /** What was called, as the user would type it. Set for every caller that is not the user. */
  commandLine = "";
  /** What the call is about, for the record of who made it. It is the first plan or task that was looked up. */
  subject: { plan: string; task: string | null } | undefined;
  onWrite: ((store: Store) => void) | undefined;
  /** The time spent waiting on purpose, for a person or for the controller, in milliseconds. */
  waited = 0;
  private opened: Store | undefined;

  constructor(
    public cwd: string,
    readonly variables: NodeJS.ProcessEnv,
    surface: Surface,
  ) {
    this.home = Home.of(variables);
    const timed = <Args extends unknown[], Result>(ask: ((...args: Args) => Promise<Result>) | undefined): typeof ask =>
      ask && ((...args) => this.waitFor(ask(...args)));
    this.surface = { ...surface, confirm: timed(surface.confirm), handOver: timed(surface.handOver) };
  }

  async waitFor<Result>(wait: Promise<Result>): Promise<Result> {
    const start = performance.now();
    try {
      return await wait;
    } finally {
      this.waited += performance.now() - start;
    }
  }

  /** The home's store. Where there is none yet, an empty one, so that reading creates nothing. */
  get store(): Store {
    return this.opened ?? (hasStore(this.home) ? this.createStore() : emptyStore());
  }

  createStore(): Store {
    const store = this.opened ?? openStore(this.home);
    store.onWrite ??= () => this.onWrite?.(store);
    this.opened = store;
    return store;
  }

  /** The caller's environment, less what must not reach work on these checkouts. */
  environment(checkouts: readonly string[] = []): Environment {
    return planEnvironment(this.variables, (path) => checkouts.some((checkout) => isInside(checkout, realPath(path))));
  }

  close(): void {
    this.opened?.close();
  }
}

import type { Writable } from "node:stream";
import type { Supply } from "../../system/doorbell.ts";
import type { Home } from "../../system/home.ts";
import { spawnDetached } from "../../system/programs.ts";

/** Does for plans on joined machines what a local host does: if the controller dies, it starts the next, and hands it their environments. */
export class Keeper {
  private input: Writable | null | undefined;
  private kept = "[]";

  constructor(private readonly home: Home) {}

  keep(supplies: readonly Supply[]): void {
    const line = JSON.stringify(supplies);
    if (line === this.kept) return;
    this.kept = line;
    this.input ??= spawnDetached(this.home, "keeper", [], ["pipe", "ignore", "inherit"])
      .on("error", () => {})
      .once("exit", () => {
        [this.input, this.kept] = [undefined, "[]"];
      })
      .stdin?.on("error", () => {});
    this.input?.write(`${line}\n`);
  }
}

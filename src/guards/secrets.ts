import type { GuardFinding } from "../core/evidence.ts";
import { shortCommit } from "../core/text.ts";
import type { Draft, FileVersions } from "./change.ts";
import { lineAt } from "./code/span.ts";
import { type Secret, secretsIn } from "./secret-shapes.ts";

const MOST_PER_FILE = 20;

/** A secret that the parent had, in whichever changed file, is not this change's. */
export class Secrets {
  private readonly old = new Set<string>();
  private readonly found = new Map<string, GuardFinding>();

  see({ path, parent, head }: FileVersions): void {
    for (const { value } of secretsIn(path, parent ?? "")) this.old.add(value);
    const text = head ?? "";
    for (const { what, value, offset } of this.unseen(path, text)) {
      this.keep(value, { kind: "secret", path, line: lineAt(text, offset), message: `this looks like ${what}` });
    }
  }

  /** What one commit adds and a later one removes is still delivered with the branch. */
  seeDraft({ path, commit, text }: Draft): void {
    for (const { what, value } of this.unseen(path, text)) {
      const message = `commit ${shortCommit(commit)} holds what looks like ${what}; rewrite the branch without it`;
      this.keep(value, { kind: "secret", path, message });
    }
  }

  findings(): GuardFinding[] {
    return [...this.found].filter(([value]) => !this.old.has(value)).map(([, finding]) => finding);
  }

  values(): string[] {
    return [...this.old, ...this.found.keys()];
  }

  private unseen(path: string, text: string): Secret[] {
    return secretsIn(path, text)
      .filter(({ value }) => !this.old.has(value))
      .slice(0, MOST_PER_FILE);
  }

  private keep(value: string, finding: GuardFinding): void {
    if (!this.found.has(value)) this.found.set(value, finding);
  }
}

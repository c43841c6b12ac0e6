import { expect } from "vitest";
import type { Repo } from "../../support/repo.ts";

/** The user's checkout of the base, with staged, unstaged, untracked and stashed work in it. */
export class Checkout {
  /** How often something other than the user has moved the base. */
  moves = 0;
  private seen: ReturnType<Checkout["look"]>;

  constructor(private readonly repo: Repo) {
    repo.write({ "README.md": "stashed\n" });
    repo.git("stash");
    repo.write({ "staged.txt": "staged\n" });
    repo.git("add", "staged.txt");
    repo.write({ "README.md": "unstaged\n", "untracked.txt": "untracked\n" });
    this.seen = this.look();
  }

  /** The user commits one new file, and leaves the rest as it is. */
  commit(name: string) {
    this.expectUntouched();
    this.repo.write({ [name]: name });
    this.repo.git("add", name);
    this.repo.git("commit", "--message", name, "--", name);
    this.seen = this.look();
  }

  /** Not a byte may change, but for a landing, which must still leave the user's own work alone. */
  expectUntouched() {
    const now = this.look();
    expect(now.work, "the user's work").toEqual(this.seen.work);
    if (now.moves === this.seen.moves) expect(now.bytes, "the user's checkout").toEqual(this.seen.bytes);
    this.moves += now.moves - this.seen.moves;
    this.seen = now;
  }

  private look() {
    const git = (line: string) => this.repo.git("--no-optional-locks", ...line.split(" "));
    const work = ["status --short", "diff-files -p", "diff-index --cached -p HEAD", "stash list", "config --list"];
    return { work: work.map(git), moves: git("reflog main").split("\n").length, bytes: this.repo.fingerprint() };
  }
}

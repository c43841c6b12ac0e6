/** Lets one piece of work at a time have each key, in the order of asking. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.last.get(key) ?? Promise.resolve()).then(work);
    const over: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.last.get(key) === over && this.last.delete(key));
    this.last.set(key, over);
    return result;
  }
}

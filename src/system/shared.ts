/** Lets those who ask for the same thing while it is being read share that one reading. Nothing is kept afterwards. */
export class Shared<Result> {
  private readonly running = new Map<string, Promise<Result>>();

  read(about: unknown, work: () => Promise<Result>): Promise<Result> {
    const key = JSON.stringify(about);
    const reading = this.running.get(key) ?? work().finally(() => this.running.delete(key));
    this.running.set(key, reading);
    return reading;
  }
}

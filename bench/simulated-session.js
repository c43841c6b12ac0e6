import { LAUNCH_FILES } from "../src/host/protocol.ts";

const { journal: JOURNAL, transcript: TRANSCRIPT } = LAUNCH_FILES;
const USAGE = { model: "model", input: 12, cacheRead: 40_000, cacheWrite: 900, output: 250, cost: null };
const OUTPUT = "A line of what the agent has said, or of what its tool has printed.\n".repeat(7);

/** The journal and transcript of a model agent that stays in mid-turn, sent as a machine's shipper sends them. */
export class SimulatedSession {
  #files = { [TRANSCRIPT]: [], [JOURNAL]: [] };
  #sizes = { [TRANSCRIPT]: 0, [JOURNAL]: 0 };
  #isFollowed = false;
  #isInCall = false;
  events = 0;
  calls = 0;

  constructor(launch, emit) {
    Object.assign(this, { launch, emit });
    this.#record(
      { type: "turn-started", command: "claude" },
      { type: "pulse-began" },
      { type: "activity", text: "running claude" },
      { type: "sending" },
      { type: "session", id: launch },
      { type: "received" },
    );
  }

  get journalSent() {
    return this.#sizes[JOURNAL];
  }

  follow(sizes) {
    this.#isFollowed = true;
    for (const [file, parts] of Object.entries(this.#files)) {
      const from = sizes[file] ?? 0;
      if (from < this.#sizes[file]) this.#send(file, from, parts.join("").slice(from));
    }
  }

  /** Begins a tool call, or ends the open one. Each half is two journal events and some lines of transcript. */
  step() {
    this.#isInCall = !this.#isInCall;
    if (this.#isInCall) this.calls++;
    const [id, label] = [`${this.calls}`, `Bash: npm test -- src/module-${this.calls}.test.ts`];
    this.#append(TRANSCRIPT, OUTPUT);
    if (this.#isInCall) this.#record({ type: "activity", text: label }, { type: "call-began", id, label });
    else this.#record({ type: "call-ended", id }, { type: "usage", delta: USAGE });
  }

  #record(...events) {
    const lines = events.map((event) => `${JSON.stringify({ number: ++this.events, at: Date.now(), ...event })}\n`);
    this.#append(JOURNAL, lines.join(""));
  }

  /** All of it is ASCII, so a length is a size. */
  #append(file, text) {
    if (this.#isFollowed) this.#send(file, this.#sizes[file], text);
    this.#files[file].push(text);
    this.#sizes[file] += text.length;
  }

  #send(file, from, text) {
    const base64 = Buffer.from(text).toString("base64");
    this.emit({ type: "bytes", launch: this.launch, file, from, base64, isAnew: false });
  }
}

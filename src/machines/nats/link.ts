import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream, readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { JetStreamApiCodes, JetStreamApiError, type JetStreamClient, type JsMsg, jetstream } from "@nats-io/jetstream";
import { type KV, Kvm } from "@nats-io/kv";
import { type ObjectStore, Objm } from "@nats-io/obj";
import {
  type ConnectionOptions,
  connect,
  credsAuthenticator,
  type NatsConnection,
  nkeyAuthenticator,
} from "@nats-io/transport-node";
import { hasCode, messageOf } from "../../core/errors.ts";
import { type NatsAddress, parseNatsUrl, shownUrl } from "../../core/machine.ts";
import { oneLine } from "../../core/text.ts";
import { LEASE_BUCKET, SUBJECTS } from "./wire.ts";

/** The server or the way to it has failed, so the same thing may work later. */
export class LinkError extends Error {}

/** A compare-and-set has found another revision. */
export function isOvertaken(error: unknown): boolean {
  return error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamWrongLastSequence;
}

export const newId = (): string => randomBytes(8).toString("hex");

const TIMEOUT = 5000;
/** A transfer that makes no progress for this long is made anew. */
const STALL = 30_000;

function loginIn(text: string): Partial<ConnectionOptions> {
  const [user = "", ...password] = text.split(":");
  return password.length > 0 ? { user, pass: password.join(":") } : { token: user };
}

/** The file holds a NATS user's credentials, an NKey's seed, `user:password`, or a token. */
function credentialsIn(file: string): Partial<ConnectionOptions> {
  const text = readFileSync(file, "utf8")
    .replace(/^\ufeff/, "")
    .trim();
  // It would pass for credentials, and log in with none.
  if (text === "") throw new Error(`${file} is empty`);
  if (text.includes("BEGIN NATS USER JWT")) return { authenticator: credsAuthenticator(Buffer.from(`${text}\n`)) };
  return /^SU[A-Z2-7]{56}$/.test(text) ? { authenticator: nkeyAuthenticator(Buffer.from(text)) } : loginIn(text);
}

function optionsOf({ url: text, creds, tlsCa, tlsCert, tlsKey }: NatsAddress): ConnectionOptions {
  const url = parseNatsUrl(text);
  if (!url) throw new Error("That is no NATS address");
  const [user, pass] = [url.username, url.password].map(decodeURIComponent);
  const isSecure = url.protocol === "tls:" || tlsCa || tlsCert;
  // Without `host`, a server that is dialled by its IP address has its certificate checked for "localhost".
  const tls = { caFile: tlsCa, certFile: tlsCert, keyFile: tlsKey, host: url.hostname.replace(/^\[|\]$/g, "") };
  return {
    servers: url.host,
    ...(creds ? credentialsIn(creds) : pass ? { user, pass } : user && { token: user }),
    ...(isSecure && { tls }),
    timeout: TIMEOUT,
    // Its owner makes a new link, and then knows that whatever was under way must be looked at again.
    reconnect: false,
    // A network that drops packets closes nothing.
    pingInterval: 3000,
    maxPingOut: 3,
    ignoreClusterUpdates: true,
  };
}

/** One connection to the server, until it breaks. */
export class Link {
  readonly streams: JetStreamClient;
  private readonly waiting = new Set<(error: LinkError) => void>();

  private constructor(readonly connection: NatsConnection) {
    this.streams = jetstream(connection, { timeout: TIMEOUT, checkAPI: false });
    void connection.closed().then(() => {
      for (const reject of this.waiting) reject(new LinkError("The link to the NATS server has closed."));
    });
  }

  /** A machine may listen only on an inbox of its own name. */
  static async open(address: NatsAddress, machine?: string): Promise<Link> {
    try {
      const inboxPrefix = machine && SUBJECTS.inbox(machine);
      return new Link(
        await connect({ ...optionsOf(address), name: `towline ${machine ?? "controller"}`, inboxPrefix }),
      );
    } catch (error) {
      throw new LinkError(`${shownUrl(address.url)} cannot be used: ${oneLine(messageOf(error), 200)}`, {
        cause: error,
      });
    }
  }

  get isOpen(): boolean {
    return !this.connection.isClosed();
  }

  async close(): Promise<void> {
    await Promise.race([this.connection.flush(), sleep(500, undefined, { ref: false })]).catch(() => {});
    await this.connection.close();
  }

  /** For what is said again and again, and need not be kept. */
  announce(subject: string, value: unknown): void {
    if (this.isOpen) this.connection.publish(subject, JSON.stringify(value));
  }

  hear(subject: string, take: (message: { subject: string; string(): string }) => void): void {
    this.connection.subscribe(subject, { callback: (error, message) => void (error || take(message)) });
  }

  /** Returns once the stream has it. */
  async publish(subject: string, value: unknown): Promise<void> {
    await this.overLink(() => this.streams.publish(subject, JSON.stringify(value)));
  }

  /** Takes a consumer's messages in order until the link closes. The consumer need not exist yet. */
  async consume(stream: string, name: string, take: (message: JsMsg) => void): Promise<void> {
    while (this.isOpen) {
      try {
        const consumer = await this.streams.consumers.get(stream, name);
        const messages = await consumer.consume({ abort_on_missing_resource: true, expires: 10_000 });
        void this.connection.closed().then(() => messages.stop());
        for await (const message of messages) {
          take(message);
          message.ack();
        }
      } catch {
        await sleep(250);
      }
    }
  }

  leases(): Promise<KV> {
    return new Kvm(this.streams).open(LEASE_BUCKET, { allow_direct: true });
  }

  /** Gives the name of a new object that holds the file. */
  async upload(machine: string, file: string): Promise<string> {
    const name = newId();
    const bytes = Readable.toWeb(createReadStream(file, { highWaterMark: 128 * 1024 })) as ReadableStream<Uint8Array>;
    await this.overLink(async () => (await this.objects(machine)).put({ name }, bytes));
    return name;
  }

  /** Moves an object into a file. */
  download(machine: string, name: string, file: string): Promise<void> {
    return this.overLink(async () => {
      const objects = await this.objects(machine);
      const found = await objects.get(name);
      if (!found) throw new Error("an object is gone");
      const stalled = new AbortController();
      const timer = setTimeout(() => stalled.abort(), STALL);
      const bytes = Readable.from(found.data).on("data", () => timer.refresh());
      await pipeline(bytes, createWriteStream(file, { mode: 0o600 }), { signal: stalled.signal }).finally(() =>
        clearTimeout(timer),
      );
      const fault = await found.error;
      if (fault) throw fault;
      // Otherwise it expires.
      objects.delete(name).catch(() => {});
    });
  }

  private objects(machine: string): Promise<ObjectStore> {
    return new Objm(this.streams).open(SUBJECTS.objects(machine), false);
  }

  /** Some of the client's calls would wait for ever on a closed connection. */
  private overLink<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.add(reject);
      Promise.resolve()
        .then(work)
        .then(resolve, (error: unknown) =>
          reject(hasCode(error, "ENOSPC", "EACCES") ? error : new LinkError(messageOf(error), { cause: error })),
        )
        .finally(() => this.waiting.delete(reject));
    });
  }
}

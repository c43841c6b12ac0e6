import { randomBytes } from "node:crypto";
import type { Instant } from "../core/task.ts";
import { hashOf } from "../system/hash.ts";

const TOKEN_LIFE = 3_600_000;
/** Of tokens, and of cookies. The oldest makes way. */
const MOST = 50;

const secret = (): string => randomBytes(32).toString("base64url");

/** The links' one-time tokens, and the cookies that they buy. Only hashes are kept, so a lookup's time tells nothing. */
export class Tokens {
  private unused: { hash: string; until: Instant }[] = [];

  constructor(
    private cookies: string[],
    private readonly save: (cookies: string[]) => void,
    private readonly now: () => Instant,
  ) {}

  mint(): string {
    const token = secret();
    this.unused = [...this.unused, { hash: hashOf(token), until: this.now() + TOKEN_LIFE }].slice(-MOST);
    return token;
  }

  /** Undefined for a token that is unknown, used or too old. */
  exchange(token: string): string | undefined {
    const found = this.unused.find(({ hash, until }) => hash === hashOf(token) && until > this.now());
    if (!found) return undefined;
    this.unused = this.unused.filter((each) => each !== found);
    const cookie = secret();
    this.cookies = [...this.cookies, hashOf(cookie)].slice(-MOST);
    this.save(this.cookies);
    return cookie;
  }

  accepts(cookie: string | undefined): boolean {
    return cookie !== undefined && this.cookies.includes(hashOf(cookie));
  }
}

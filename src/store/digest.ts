import type { Connection } from "./sqlite.ts";

/**
 * Gives the catalog's triggers `digest_of`, the SHA-256 of a record's compact JSON. Digests are stored so that a
 * command that only reads them never loads `node:crypto`, which would be a fifth of its own time.
 */
export function defineDigest(connection: Connection): void {
  connection.function("digest_of", { deterministic: true }, (json: string): string => {
    const { createHash }: typeof import("node:crypto") = require("node:crypto");
    // A migration may have left the text spelled otherwise than JavaScript would.
    return createHash("sha256")
      .update(JSON.stringify(JSON.parse(json)))
      .digest("hex");
  });
}

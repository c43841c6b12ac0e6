import type { Git } from "./git.ts";

/** Of each blob, only this much is kept. */
export const BLOB_LIMIT = 8 * 1024 * 1024;
const HEADER = /^([0-9a-f]{40,64}) (\w+) (\d+)$/;
const NEWLINE = 0x0a;

export interface GitObject {
  id: string;
  /** Null for what is not a blob. Empty for a binary one. */
  text: string | null;
  cut: boolean;
}

interface Arriving {
  id: string;
  type: string;
  size: number;
  received: number;
  pieces: Buffer[];
}

/** Reads objects with one process, and hands each over in order as it arrives. A name holds no line break. */
export async function readObjects(
  git: Git,
  names: readonly string[],
  visit: (object: GitObject | undefined, index: number) => void,
): Promise<void> {
  if (names.length === 0) return;
  let index = 0;
  let header = "";
  let arriving: Arriving | undefined;
  let failure: { error: unknown } | undefined;

  const takeHeader = (bytes: Buffer): number => {
    const end = bytes.indexOf(NEWLINE);
    header += bytes.toString("latin1", 0, end < 0 ? bytes.length : end);
    if (end < 0) return bytes.length;
    const [, id, type = "", size] = HEADER.exec(header) ?? [];
    header = "";
    if (id) arriving = { id, type, size: Number(size), received: 0, pieces: [] };
    else visit(undefined, index++);
    return end + 1;
  };
  const takeContent = (bytes: Buffer, object: Arriving): number => {
    // A line break follows the content.
    const taken = Math.min(bytes.length, object.size + 1 - object.received);
    if (object.received < BLOB_LIMIT) object.pieces.push(bytes.subarray(0, taken));
    object.received += taken;
    if (object.received > object.size) {
      arriving = undefined;
      visit(finish(object), index++);
    }
    return taken;
  };
  const consume = (bytes: Buffer): void => {
    try {
      for (let at = 0; at < bytes.length && !failure; ) {
        at += arriving ? takeContent(bytes.subarray(at), arriving) : takeHeader(bytes.subarray(at));
      }
    } catch (error) {
      // Thrown inside a stream's handler, it would end the process.
      failure = { error };
    }
  };

  await git.text(["cat-file", "--batch", "--buffer"], { input: `${names.join("\n")}\n`, consume });
  if (failure) throw failure.error;
  if (index < names.length) throw new Error(`git cat-file gave ${index} of ${names.length} objects`);
}

function finish({ id, type, size, pieces }: Arriving): GitObject {
  const text = type === "blob" ? decode(Buffer.concat(pieces, Math.min(size, BLOB_LIMIT))) : null;
  return { id, text, cut: size > BLOB_LIMIT };
}

function decode(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  if (mark === "feff") bytes.subarray(0, bytes.length - (bytes.length % 2)).swap16();
  const isWide = mark === "fffe" || mark === "feff";
  if (!isWide && isBinary(bytes)) return "";
  return bytes
    .toString(isWide ? "utf16le" : "utf8")
    .replace(/^\ufeff/, "")
    .replaceAll("\r\n", "\n");
}

/** Git takes one NUL as proof, but a program with a NUL in a comment still runs. */
function isBinary(bytes: Buffer): boolean {
  const start = bytes.subarray(0, 8000);
  return start.includes(0) && start.toString().split("\ufffd").length > 8;
}

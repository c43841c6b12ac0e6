import { fstatSync, writeSync } from "node:fs";
import { hasCode } from "../core/errors.ts";

const ignore = (): void => {};
let isStdoutStreamed = false;
let isCutShort = false;
let isStdoutDevice: boolean | undefined;

/** A reader that has seen enough, as `head` does, is no reason to fail. A file that was cut short is. */
function failIfFull(error: unknown): void {
  if (isCutShort || !hasCode(error, "ENOSPC", "EDQUOT", "EFBIG")) return;
  isCutShort = true;
  process.exitCode ||= 1;
  output("stderr").write("The output is not complete: there is no room for it. Make room, or send it elsewhere.\n");
}

export function output(name: "stdout" | "stderr"): NodeJS.WriteStream {
  isStdoutStreamed ||= name === "stdout";
  const onError = name === "stdout" ? failIfFull : ignore;
  return process[name].off("error", onError).on("error", onError);
}

/** Stdout, if it is a terminal. Node takes milliseconds to make a stream, so none is made for a pipe or a file. */
export function terminal(): NodeJS.WriteStream | undefined {
  isStdoutDevice ??= fstatSync(1).isCharacterDevice();
  return isStdoutDevice && process.stdout.isTTY ? output("stdout") : undefined;
}

/** Writes to stdout with no stream, unless the reader is slow or a stream may hold earlier text. */
export function writeOut(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    while (!isStdoutStreamed && written < bytes.length) written += writeSync(1, bytes, written);
  } catch (error) {
    failIfFull(error);
    if (!hasCode(error, "EAGAIN")) return;
  }
  if (written < bytes.length) output("stdout").write(bytes.subarray(written));
}

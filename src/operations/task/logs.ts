import { TowlineError } from "../../core/errors.ts";
import { oneLine, plural } from "../../core/text.ts";
import { attemptsOf } from "../../store/attempts.ts";
import { replicasOf } from "../../store/replicas.ts";
import { readFrom } from "../../system/files.ts";
import { type LogChunk, readChunk } from "../../system/log-chunk.ts";
import { findTask, taskField } from "../find.ts";
import { count, EVERYONE, flag, operation, text } from "../operation.ts";
import { type LogFile, logFilesOf, numberedLaunches } from "./log-files.ts";

const LARGEST_LOG = 1024 * 1024;

export interface Log extends LogFile {
  /** Null in a list, and beside a `chunk`. */
  text: string | null;
  /** Earlier lines were left out. They are in `path`. */
  cut: boolean;
}

export interface TaskLogs {
  id: string;
  logs: Log[];
  packets: { task: string; attempt: number; text: string }[];
  /** With `offset`. */
  chunk: LogChunk | null;
  /** Some were older than `keepLogs`, and have been removed. */
  expired: boolean;
}

function withTail(file: LogFile, tail: number): Log {
  const { bytes, start } = readFrom(file.path, -LARGEST_LOG);
  const lines = bytes.toString().trimEnd().split("\n");
  return { ...file, text: lines.slice(-tail).join("\n"), cut: start > 0 || lines.length > tail };
}

const misuse = (message: string): TowlineError => new TowlineError("usage", message, "towline task logs --help");

export const logs = operation({
  input: {
    task: taskField,
    attempt: count("Only this attempt and its checks", 1),
    tail: count("How many lines from the end of each log (default 200)", 1),
    packet: flag("Show what each attempt was told, in place of the logs"),
    list: flag("Only each log's id and size"),
    log: text("Only the log of this id"),
    offset: count("With --log, read on from this byte", 0),
  },
  positionals: ["task"],
  example: "towline task logs tags/search --attempt 2",
  roles: EVERYONE,
  effect: "reads",
  async run({ task: given, attempt: wanted, tail, packet, list, log, offset }, context): Promise<TaskLogs> {
    if (offset !== undefined && log === undefined) throw misuse("Give --offset with --log.");
    if (offset !== undefined && (list || tail)) throw misuse("Give --offset without --list and --tail.");
    if (packet && (list || log)) throw misuse("Give --packet without --list and --log.");
    const { store, home } = context;
    const { id } = await findTask(context, given);
    const had = wanted === undefined ? 0 : attemptsOf(store, id).length;
    if (wanted !== undefined && wanted > had)
      throw new TowlineError("not_found", `${id} has had ${plural(had, "attempt")}.`, `towline task logs ${id}`);
    const isWanted = (number: number): boolean => (wanted ?? number) === number;
    const sources = [...(wanted === undefined ? replicasOf(store, id).map((replica) => replica.id) : []), id];
    const nothing: TaskLogs = { id, logs: [], packets: [], chunk: null, expired: false };
    if (packet)
      return {
        ...nothing,
        packets: sources
          .flatMap((source) => attemptsOf(store, source))
          .filter(({ number }) => isWanted(number))
          .map(({ task, number, packet }) => ({ task, attempt: number, text: packet })),
      };

    const launches = sources
      .flatMap((source) => numberedLaunches(store, source))
      .filter(({ launch, number }) => isWanted(number) && (log?.startsWith(launch.id) ?? true));
    const expired = launches.some(({ launch }) => launch.expired);
    if (expired) context.surface.warn("Logs that were older than `keepLogs` have been removed.");
    const files = launches.flatMap((each) => logFilesOf(home, each)).filter((file) => (log ?? file.id) === file.id);
    const [first] = files;
    if (log !== undefined && !first)
      throw new TowlineError("not_found", `${id} has no log "${oneLine(log, 80)}".`, `towline task logs ${id} --list`);
    const isBare = list || offset !== undefined;
    return {
      ...nothing,
      logs: files.map((file) => (isBare ? { ...file, text: null, cut: false } : withTail(file, tail ?? 200))),
      chunk: first && offset !== undefined ? readChunk(first.path, offset, first.open) : null,
      expired,
    };
  },
});

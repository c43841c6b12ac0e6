import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("fixtures/", import.meta.url);

const parseLines = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** What `scripts/freeze.js` has written, for each release. */
export const FROZEN = readdirSync(FOLDER).map((release) => {
  const read = (name: string) => readFileSync(new URL(`${release}/${name}`, FOLDER), "utf8");
  return {
    release,
    store: read("store.sql"),
    launches: parseLines(read("launches.jsonl")).map((launch) => ({ ...launch, events: parseLines(launch.journal) })),
    hostSocket: parseLines(read("host-socket.jsonl")),
    nats: parseLines(read("nats.jsonl")),
    outputs: Object.fromEntries(parseLines(read("outputs.jsonl")).map(({ command, output }) => [command, output])),
  };
});

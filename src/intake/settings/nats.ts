import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { NatsSettings } from "../../core/machine.ts";
import { isUnguarded, MACHINE_WORD, parseNatsUrl, shownUrl } from "../../core/machine.ts";
import type { Report } from "../faults.ts";
import { quote } from "../faults.ts";
import type { Value } from "../tree.ts";
import { defineKeys, readKeys } from "../tree.ts";
import type { Reader } from "../values.ts";
import { keyReader, readBoolean, readMapping, readText, readWords, wholeNumber } from "../values.ts";

export const NATS_KEYS = defineKeys(
  "the NATS settings",
  ["url", "creds", "tlsCa", "tlsCert", "tlsKey", "insecure", "slots", "labels"],
  {
    advice: {
      credentials: 'Did you mean "creds"?',
      tls: "Give tlsCa, tlsCert and tlsKey, or start the url with tls://.",
      ...Object.fromEntries(
        ["user", "password", "token"].map((key) => [key, "Put it in the file that `creds` names, or in the url."]),
      ),
    },
  },
);

export const readLabels: Reader<string[]> = (value, key, report) => {
  const labels = [...new Set(readWords(value, key, report).map((label) => label.toLowerCase()))];
  const bad = labels.find((label) => !MACHINE_WORD.test(label));
  if (bad === undefined) return labels;
  report(
    value.at,
    `${quote(bad)} in ${quote(key)} is no label.`,
    "Use up to 40 letters, digits, - and _, as in [linux, gpu].",
  );
  return undefined;
};

/** Relative paths start at `file`'s folder. A fault never quotes the url, which may hold a password. */
export function readNats(value: Value, file: string, report: Report): NatsSettings | undefined {
  const mapping = readMapping(value, "nats", report, "nats: { url: nats://127.0.0.1:4222 }");
  if (!mapping) return undefined;
  const values = readKeys(mapping, NATS_KEYS, report);
  const read = keyReader(values, report);
  const path = (name: string): string | undefined => {
    const text = read(name, readText);
    return text ? resolve(dirname(file), text.replace(/^~(?=\/)/, homedir)) : undefined;
  };
  const url = read("url", readText) ?? "";
  const settings = {
    url,
    creds: path("creds"),
    tlsCa: path("tlsCa"),
    tlsCert: path("tlsCert"),
    tlsKey: path("tlsKey"),
    insecure: read("insecure", readBoolean),
    slots: read("slots", wholeNumber(0, 2)),
    labels: read("labels", readLabels),
  };
  const { at } = values.get("url") ?? value;
  if (!parseNatsUrl(url))
    report(at, '"nats" needs the "url" of one server.', "Write it as nats://127.0.0.1:4222 or tls://nats.example.org.");
  else if (isUnguarded(settings))
    report(
      at,
      `${shownUrl(url)} is not on loopback, and has no credentials.`,
      'Whoever reaches that server could run commands on your machines. Give "creds", or insist with "insecure: true".',
    );
  else if (Boolean(settings.tlsCert) !== Boolean(settings.tlsKey))
    report(value.at, '"tlsCert" and "tlsKey" go together.', "Give both, or neither.");
  else return settings;
  return undefined;
}

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, TowlineError } from "../../core/errors.ts";
import type { NatsAddress } from "../../core/machine.ts";
import { isUnguarded, LOCAL, MACHINE_WORD, parseNatsUrl, shownUrl } from "../../core/machine.ts";
import { formatDuration, kebabCase, oneLine, withoutStop } from "../../core/text.ts";
import { parseDuration } from "../../intake/settings/duration.ts";
import { splitAtCommas } from "../../intake/values.ts";
import { takeLock } from "../../store/sqlite.ts";
import { count, flag, type Input, list, type Outcome, operation, requiredText, text, USER_ONLY } from "../operation.ts";

const FIELDS = {
  url: requiredText("The NATS server, such as tls://nats.example.org:4222"),
  name: requiredText("This machine's name, which no other may have"),
  label: list("A label that tasks can ask for with `on`"),
  slots: count("How many agents work here at once, and how many checks (default 3)", 1, 10_000),
  lease: text("How long work goes on here with no link to the server (default 60s)"),
  creds: text("A file with NATS credentials, an NKey seed, user:password or a token"),
  tlsCa: text("A file with the certificate that the server's is signed by"),
  tlsCert: text("A file with this machine's certificate"),
  tlsKey: text("A file with its key"),
  insecure: flag("Join a server off loopback with no credentials"),
  yes: flag("Agree that agents run here even if they have no sandbox, or an API key overrides a subscription"),
};

const refuse = (message: string, fix = "towline machine join --help"): TowlineError =>
  new TowlineError("usage", message, fix);

function readWord(given: string, flag: string): string {
  const word = given.trim().toLowerCase();
  if (MACHINE_WORD.test(word) && word !== LOCAL) return word;
  throw refuse(
    `${flag} must be up to 40 letters, digits, - and _, other than "${LOCAL}". "${oneLine(given, 60)}" is not.`,
  );
}

function readAddress(input: Input<typeof FIELDS>, cwd: string): NatsAddress {
  const file = (key: "creds" | "tlsCa" | "tlsCert" | "tlsKey"): string | undefined => {
    const path = input[key] && resolve(cwd, input[key]);
    if (path && !existsSync(path)) throw refuse(`--${kebabCase(key)} names ${path}, which does not exist.`);
    return path;
  };
  const { url, insecure } = input;
  if (!parseNatsUrl(url))
    throw refuse("<url> must be the address of one server, such as nats://127.0.0.1:4222 or tls://nats.example.org.");
  if (Boolean(input.tlsCert) !== Boolean(input.tlsKey)) throw refuse("Give --tls-cert and --tls-key together.");
  const address = {
    url,
    insecure,
    creds: file("creds"),
    tlsCa: file("tlsCa"),
    tlsCert: file("tlsCert"),
    tlsKey: file("tlsKey"),
  };
  if (!isUnguarded(address)) return address;
  throw refuse(
    `${shownUrl(url)} is not on loopback, and has no credentials. Whoever reaches that server could run commands here. Give --creds, or insist with --insecure.`,
  );
}

export const join = operation({
  input: FIELDS,
  positionals: ["url"],
  details:
    "It runs in the foreground and only dials out. Agents and jobs get this shell's environment and this machine's logins. After Ctrl-C they go on until the lease lapses, so a quick restart stops none.",
  example: "towline machine join tls://nats.example.org --name mini --label macos --creds mini.creds",
  roles: USER_ONLY,
  async run(input, context): Promise<Outcome> {
    const { surface, cwd } = context;
    if (!surface.serve) throw refuse("A machine joins from its own command line.");
    const name = readWord(input.name, "--name");
    const labels = [...new Set(input.label?.flatMap(splitAtCommas).map((label) => readWord(label, "--label")))];
    const lease = parseDuration(input.lease ?? "60s", 86_400_000) ?? 0;
    if (lease < 2000) throw refuse(`--lease must be a span from 2s to 24h, not "${oneLine(input.lease ?? "", 40)}".`);
    const address = readAddress(input, cwd);
    const home = context.home.joined;
    home.create();
    const lock = takeLock(home.lock, 0);
    if (!lock)
      throw new TowlineError(
        "refused",
        `This home has joined already. End that \`machine join\`, or set TOWLINE_HOME to another folder.`,
      );
    const display = await surface.display();
    process.chdir(home.root);
    const note = (line: string): void => surface.note(`${new Date().toTimeString().slice(0, 8)}  ${line}`);
    const joining = {
      name,
      home,
      address,
      labels,
      lease,
      note,
      slots: input.slots ?? 3,
      environment: context.environment(),
      hasConsent: input.yes === true,
    };
    try {
      await context.waitFor((await import("../../machines/join/join.ts")).join(joining, display.left));
    } catch (error) {
      if (error instanceof TowlineError) throw error;
      throw new TowlineError(
        "refused",
        `${withoutStop(messageOf(error))}. Check that the server runs, and the address and credentials.`,
        "towline machine join --help",
      );
    } finally {
      display.close();
      lock.release();
      // Its hosts' sockets would keep this process.
      setTimeout(() => process.exit(), 100).unref();
    }
    return {
      message: `${name} has left. Work that is running here goes on for up to ${formatDuration(lease)}, and is then stopped and saved.`,
      next: null,
    };
  },
});

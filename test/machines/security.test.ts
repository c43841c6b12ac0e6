import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { nkeys } from "@nats-io/transport-node";
import { describe, onTestFinished, vi } from "vitest";
import { Link } from "../../src/machines/nats/link.ts";
import { SUBJECTS, WIRE_VERSION } from "../../src/machines/nats/wire.ts";
import { Cluster, NatsServer, test as open } from "../support/nats.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { expect, testWith } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";

const example = (name: string) => fileURLToPath(new URL(`../../examples/nats/${name}`, import.meta.url));
const passwordOf = (user: string) => `sesame-of-${user}`;

function certificate(sandbox: Sandbox, name: string, subject = "IP:127.0.0.1") {
  const [cert, key] = [sandbox.path(`${name}.pem`), sandbox.path(`${name}.key`)];
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test";
  const names = ["-addext", `subjectAltName=${subject}`];
  execFileSync("openssl", [...kind.split(" "), ...names, "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { cert, key };
}

interface Guarded {
  cluster: Cluster;
  url: string;
  tlsCa: string;
  creds(user: string): string;
  flags(user: string): string[];
}

/** With a server that is started from the shipped file. */
const test = open.extend<{ guarded: Guarded }>({
  guarded: async ({ sandbox, towline }, use) => {
    const { cert, key } = certificate(sandbox, "server");
    vi.stubEnv("TOWLINE_TLS_CERT", cert).stubEnv("TOWLINE_TLS_KEY", key);
    for (const user of ["controller", "mini", "rack"])
      vi.stubEnv(`TOWLINE_PASSWORD_${user.toUpperCase()}`, passwordOf(user));
    const server = await new NatsServer(sandbox, ["--config", example("server.conf")]).start();
    vi.unstubAllEnvs();
    const cluster = new Cluster(sandbox, towline, server);
    const url = server.url.replace("nats:", "tls:");
    const creds = (user: string) => sandbox.write(`${user}.creds`, `${user}:${passwordOf(user)}\n`);
    cluster.configure({ url, creds: creds("controller"), tlsCa: cert, slots: 0 });
    await use({ cluster, url, tlsCa: cert, creds, flags: (user) => ["--creds", creds(user), "--tls-ca", cert] });
    cluster.close();
  },
});

async function refusal(towline: Towline, ...args: string[]) {
  const { code, error } = await towline.json("machine", "join", ...args);
  return { exit: code, ...error };
}

const saying = (words: string) => ({ message: expect.stringContaining(words) });

async function linkTo(...args: Parameters<typeof Link.open>) {
  const link = await Link.open(...args);
  onTestFinished(() => link.close());
  return link;
}

describe("under the shipped server configuration", () => {
  test("a plan runs, with bundles of many chunks both ways, and no password is kept or shown", async ({
    sandbox,
    repo,
    towline,
    guarded,
  }) => {
    const { cluster, url, tlsCa, flags } = guarded;
    cluster.configure({ url: url.replace("//", `//controller:${passwordOf("controller")}@`), tlsCa, slots: 0 });
    repo.commit({ "large.bin": randomBytes(6 * 1024 * 1024) });
    const joined = await Promise.all(["mini", "rack"].map((name) => cluster.join(name, { flags: flags(name) })));
    const tasks = [
      { id: "a", on: ["mini"] },
      { id: "b", on: ["rack"], needs: ["a"] },
    ];
    const run = 'head -c 3000000 /dev/urandom > "$TOWLINE_TASK.bin"';
    const outputs = [await towline.exec("run", repo.plan({ run, checks: ["test -f a.bin"], tasks }))];
    expect(outputs[0], outputs[0].output).toMatchObject({ code: 0 });
    expect(repo.files("towline/p/b")).toEqual(["README.md", "a.bin", "b.bin", "large.bin"]);
    expect(joined.map(({ child }) => child.exitCode)).toEqual([null, null]);
    expect((await towline.ok("doctor")).checks).toContainEqual(expect.objectContaining({ name: "nats", status: "ok" }));
    for (const { proxy } of joined) expect(Buffer.concat(proxy.seen).includes("towline.status")).toBe(false);

    await cluster.server.kill();
    await towline.exec("run", repo.plan({ tasks: ["c"] }, "q"));
    for (const command of [
      "machine list",
      "machine list --json",
      "doctor",
      "report --full",
      "task show c",
      "task inspect c",
    ])
      outputs.push(await towline.exec(...command.split(" ")));
    expect([...outputs, ...joined.map(({ seen }) => seen)].map(({ output }) => output).join("")).not.toContain(
      "sesame",
    );
    const holders = ["home", "machines"]
      .flatMap((folder) => readdirSync(sandbox.path(folder), { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes("sesame"));
    expect(holders.map(({ name }) => name)).toEqual(["towline.yaml"]);
  });

  test("one machine's credentials reach none of another's subjects", async ({ guarded: { url, tlsCa, creds } }) => {
    const { connection } = await linkTo({ url, tlsCa, creds: creds("mini") }, "mini");
    const refused: string[] = [];
    void (async () => {
      for await (const status of connection.status())
        if (status.type === "error") refused.push(/"(.*?)"/.exec(status.error.message)?.[1]);
    })();
    const written = [
      SUBJECTS.roll,
      SUBJECTS.status("rack"),
      SUBJECTS.events("rack", "0"),
      SUBJECTS.commands("rack"),
      SUBJECTS.commands("mini"),
      "$KV.towline-leases.rack",
      "$O.towline-objects-rack.M.name",
      "$JS.API.DIRECT.GET.KV_towline-leases.$KV.towline-leases.rack",
      "$JS.API.CONSUMER.MSG.NEXT.TOWLINE_COMMANDS.rack",
      "$JS.API.CONSUMER.CREATE.OBJ_towline-objects-rack",
      "$JS.API.STREAM.MSG.GET.OBJ_towline-objects-rack",
      "$JS.API.STREAM.MSG.GET.TOWLINE_EVENTS",
    ];
    const read = [
      SUBJECTS.status("rack"),
      SUBJECTS.events("rack", "*"),
      SUBJECTS.commands("rack"),
      "_INBOX_rack.>",
      "_INBOX.>",
      ">",
    ];
    connection.publish(SUBJECTS.status("mini"), "{}");
    for (const subject of written) connection.publish(subject, "{}");
    for (const subject of read) connection.subscribe(subject, { callback() {} });
    await expect.poll(() => refused, { timeout: 30_000 }).toEqual([...written, ...read]);
  });

  test("another's name, a wrong password, none, and an untrusted certificate are refused", async ({
    sandbox,
    towline,
    guarded,
  }) => {
    const { url, tlsCa, flags, creds, cluster } = guarded;
    const asMini = (...rest: string[]) => refusal(towline, url, "--name", "mini", ...rest);
    expect(await asMini(...flags("rack"))).toMatchObject({
      exit: 1,
      ...saying("does not let these credentials act as mini"),
    });
    expect(await asMini("--tls-ca", tlsCa)).toMatchObject({ exit: 1, ...saying("Authorization Violation") });
    const wrong = url.replace("//", "//mini:sesame-but-wrong@");
    const denied = await refusal(towline, wrong, "--name", "mini", "--tls-ca", tlsCa);
    expect(denied).toMatchObject({ exit: 1, ...saying("Authorization Violation") });
    expect(JSON.stringify(denied)).not.toContain("sesame");
    for (const trust of [[], ["--tls-ca", certificate(sandbox, "other").cert]])
      expect(await asMini("--creds", creds("mini"), ...trust)).toMatchObject({ exit: 1, ...saying("certificate") });

    cluster.configure({ url: wrong, tlsCa, slots: 0 });
    const { code, output } = await towline.exec("doctor");
    expect({ code, output }).toMatchObject({
      code: 1,
      output: expect.stringMatching(/failed +nats .*Authorization Violation/),
    });
    expect(output).not.toContain("sesame");
  });
});

test("an NKey's seed logs in, and another's does not", async ({ sandbox, repo, towline }) => {
  const [own, other] = [nkeys.createUser(), nkeys.createUser()];
  const config = sandbox.write("nkey.conf", `jetstream {}\nauthorization { users: [{ nkey: ${own.getPublicKey()} }] }`);
  const cluster = new Cluster(sandbox, towline, await new NatsServer(sandbox, ["--config", config]).start());
  onTestFinished(() => cluster.close());
  const creds = sandbox.write("own.nk", `${Buffer.from(own.getSeed())}\r\n`);
  cluster.configure({ creds: "../own.nk", slots: 0 });
  await cluster.join("mini", { flags: ["--creds", creds] });
  await towline.run(repo.plan({ tasks: ["a"] }));
  const stranger = ["--name", "rack", "--creds", sandbox.write("other.nk", Buffer.from(other.getSeed()))];
  expect(await refusal(towline, cluster.server.url, ...stranger)).toMatchObject(saying("Authorization Violation"));
});

test("a trusted certificate for another name is refused", async ({ sandbox, towline }) => {
  const { cert, key } = certificate(sandbox, "server", "DNS:localhost");
  const { url } = await new NatsServer(sandbox, ["--tls", "--tlscert", cert, "--tlskey", key]).start();
  expect(await refusal(towline, url, "--name", "mini", "--tls-ca", cert)).toMatchObject(saying("does not match"));
});

test("tls:// never falls back to a server with no TLS", async ({ towline, cluster }) => {
  const url = cluster.server.url.replace("nats:", "tls:");
  expect(await refusal(towline, url, "--name", "mini")).toMatchObject({
    exit: 1,
    message: expect.stringMatching(/: .*tls/i),
  });
});

test("an address off loopback with no credentials is refused before it is dialled", async ({
  sandbox,
  repo,
  towline,
}) => {
  const unguarded = saying("is not on loopback, and has no credentials");
  for (const url of [
    "nats://nats.invalid:4222",
    "tls://nats.invalid",
    "127.0.0.1.invalid",
    "nats://:sesame@nats.invalid",
  ]) {
    const error = await refusal(towline, url, "--name", "mini");
    expect(error).toMatchObject({ exit: 2, code: "usage", ...unguarded });
    expect(JSON.stringify(error)).not.toContain("sesame");
  }
  sandbox.write("home/towline.yaml", "nats: { url: nats://nats.invalid }\n");
  for (const args of [
    ["machine", "list"],
    ["run", repo.plan({ tasks: ["a"] })],
  ])
    expect(await towline.json(...args)).toMatchObject({ code: 2, error: unguarded });
  expect((await towline.exec("doctor")).output).toMatch(/failed +home .*not on loopback/);
});

test("bad flags say what is wrong", async ({ sandbox, towline, cluster: { server } }) => {
  const named = [server.url, "--name", "mini"];
  const cases: [string[], string][] = [
    [[server.url], "--name"],
    [[server.url, "--name", "local"], "--name must be"],
    [[server.url, "--name", "a.b"], "--name must be"],
    [[...named, "--label", "a/b"], "--label must be"],
    [[...named, "--slots", "0"], "--slots"],
    [[...named, "--lease", "1s"], "--lease must be"],
    [[...named, "--creds", "missing"], "does not exist"],
    [[...named, "--tls-key", sandbox.write("key", "")], "together"],
    [["http://127.0.0.1", "--name", "mini"], "<url> must be"],
    [["nats://mini:1#sesame@nats.invalid", "--name", "mini"], "<url> must be"],
  ];
  for (const [args, words] of cases)
    expect(await refusal(towline, ...args)).toMatchObject({ exit: 2, ...saying(words) });
  expect(await refusal(towline, ...named, "--creds", sandbox.write("empty", "\n"))).toMatchObject(
    saying("empty is empty"),
  );
});

test("a home joins once, and a name is one machine's", async ({ sandbox, repo, towline, cluster }) => {
  const mini = await cluster.join("mini");
  const same = towline.with({ env: { TOWLINE_HOME: sandbox.path("machines/mini/home") } });
  expect(await refusal(same, cluster.server.url, "--name", "rack")).toMatchObject(saying("has joined already"));
  await towline.run(repo.plan({ tasks: ["a"] }));
  const twin = towline.with({ env: { TOWLINE_HOME: sandbox.path("twin") } });
  expect(await refusal(twin, cluster.server.url, "--name", "mini")).toMatchObject(
    saying("Another machine has joined as mini"),
  );
  await towline.run(repo.plan({ tasks: ["b"] }, "q"));
  expect(mini.child.exitCode).toBeNull();
});

test("a controller of another wire version ends the join, and a mere look does not", async ({ towline, cluster }) => {
  const mini = await cluster.join("mini");
  const link = await linkTo({ url: cluster.server.url });
  const roll = { wire: WIRE_VERSION + 1, version: "99.0.0" };
  link.announce(SUBJECTS.roll, { ...roll, isBinding: false });
  expect((await towline.ok("machine", "list", "--joined")).machines).toMatchObject([{ state: "live" }]);
  link.announce(SUBJECTS.roll, { ...roll, isBinding: true });
  const { code, output } = await mini.done;
  expect(code).toBe(1);
  expect(output).toMatch(/runs Towline 99\.0\.0[\s\S]*npm install --global '?towline@99\.0\.0/);
});

test("a machine of another wire version is listed as incompatible, and gets no work", async ({
  repo,
  towline,
  cluster,
}) => {
  const link = await linkTo({ url: cluster.server.url });
  link.hear(SUBJECTS.roll, (message) => {
    // A real one leaves when a controller calls it by name.
    if (!JSON.parse(message.string()).only)
      link.announce(SUBJECTS.status("future"), { wire: WIRE_VERSION + 1, version: "99.0.0" });
  });
  await link.connection.flush();
  const listed = [{ name: "future", state: "incompatible", version: "99.0.0", slots: null }];
  expect((await towline.ok("machine", "list", "--joined")).machines).toMatchObject(listed);
  const { tasks } = await towline.runStuck(repo.plan({ tasks: ["a"] }));
  expect(tasks[0].reason).toContain("future runs a Towline that does not fit");
});

testWith("command -v systemd-analyze")("the shipped unit is valid, and leaves hosts running", () => {
  const unit = example("towline-machine.service");
  expect(spawnSync("systemd-analyze", ["verify", unit], { encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining("towline-machine"),
  });
  expect(readFileSync(unit, "utf8")).toMatch(/^KillMode=process$/m);
});

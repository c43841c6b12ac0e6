import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { OPERATIONS } from "../../src/operations/table.ts";
import { expect, isRunning, kill, test, testWith, until } from "../support/scenario.ts";
import { Api } from "./api.ts";

const ROUTES = [
  ...Object.keys(OPERATIONS).map((name) => `/api/${name.replaceAll(" ", "/")}`),
  "/api/fix",
  "/api/events",
  "/api/openapi.json",
  "/api/none",
  "/api/",
  "/api",
];

test("one server stays in the background until --stop, which signs browsers out", async ({ towline }) => {
  const [first, second] = await Promise.all([Api.signIn(towline), Api.signIn(towline)]);
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{43}$/);
  expect(second.pid).toBe(first.pid);
  expect(second.url).not.toBe(first.url);
  expect((await first.send("/api/plan/list")).status).toBe(200);

  expect((await towline.exec("web", "--stop")).stdout).toContain("has stopped");
  await until(() => !isRunning(first.pid));
  expect((await towline.exec("web", "--stop")).stdout).toContain("is not running");
  const third = await Api.signIn(towline);
  third.cookie = first.cookie;
  expect((await third.send("/api/plan/list")).status).toBe(401);
});

testWith("test -r /proc/net/tcp")("it listens on loopback alone", async ({ towline }) => {
  const port = Number(new URL((await Api.start(towline)).url).port)
    .toString(16)
    .toUpperCase()
    .padStart(4, "0");
  const listening = [...readFileSync("/proc/net/tcp", "utf8").matchAll(new RegExp(`(\\w+):${port} 0+:0000 0A`, "g"))];
  expect(listening.map(([, address]) => address)).toEqual(["0100007F"]);
});

test("a browser stays signed in after a crash, and no secret is kept on disk", async ({ sandbox, towline }) => {
  const api = await Api.signIn(towline);
  await kill(api.pid);
  expect(new URL((await Api.start(towline)).url).port).toBe(new URL(api.url).port);
  expect((await api.send("/api/plan/list")).status).toBe(200);
  expect(sandbox.read("home/web.json") + sandbox.read("home/web.log")).not.toContain(api.cookie.split("=")[1]);
  expect(statSync(sandbox.path("home/web.json")).mode & 0o077).toBe(0);
});

test("--port moves the server, and says when the port is taken", async ({ towline }) => {
  const other = createServer().listen(0, "127.0.0.1");
  await once(other, "listening");
  const port = String(other.address().port);
  const refused = await towline.json("web", "--no-open", "--port", port);
  expect(refused).toMatchObject({
    code: 1,
    error: { message: expect.stringContaining("another program has that port") },
  });
  const { pid } = await Api.start(towline);
  await once(other.close(), "close");
  const moved = await Api.start(towline, "--port", port);
  expect(new URL(moved.url).port).toBe(port);
  await until(() => !isRunning(pid));
});

test("it opens the link in $BROWSER, unless told not to", async ({ sandbox, towline }) => {
  const withBrowser = towline.with({ env: { BROWSER: sandbox.program("browse", sandbox.log("opened", "$1")) } });
  await withBrowser.ok("web", "--no-open");
  const { url } = await withBrowser.ok("web");
  expect(await sandbox.logged("opened")).toEqual([url]);
  expect((await towline.with({ env: { BROWSER: "missing" } }).exec("web")).stdout).toContain(
    "Open the dashboard with this link",
  );
});

test("a token buys one cookie, and without that the API answers 401 and the shell holds no data", async ({
  repo,
  towline,
}) => {
  await towline.ok("run", repo.plan({ title: "Unannounced", tasks: ["a"] }), "--draft");
  const api = await Api.start(towline);
  for (const route of ROUTES)
    for (const method of ["GET", "POST"])
      expect((await api.send(route + new URL(api.url).search, { method })).status, `${method} ${route}`).toBe(401);
  const shell = await api.send("/");
  expect(shell).toMatchObject({
    status: 200,
    text: readFileSync(new URL("../../dist/page/index.html", import.meta.url), "utf8"),
  });
  expect((await api.send("/plans/p")).text).toBe(shell.text);
  expect(shell.headers["content-security-policy"]).toMatch(/^default-src 'none'(; [a-z-]+ '(self|none)')+$/);

  await api.send(api.url, { method: "HEAD" });
  const { status, headers } = await api.send(api.url);
  expect([status, headers.location]).toEqual([303, "/"]);
  expect(headers["set-cookie"][0]).toMatch(/; HttpOnly; SameSite=Strict$/);
  for (const url of [api.url, "/?token=guess", "/?token="]) {
    const again = await api.send(url);
    expect([again.status, again.headers["set-cookie"]]).toEqual([401, undefined]);
  }
  const [cookie] = headers["set-cookie"][0].split(";");
  expect((await api.send("/api/plan/list", { headers: { cookie: `${cookie}x` } })).status).toBe(401);
  const listed = await api.send("/api/plan/list", { headers: { cookie } });
  expect([listed.data.plans[0].title, listed.headers["cache-control"]]).toEqual(["Unannounced", "no-store"]);
});

test("another host's name, another origin, a form and a large body are refused", async ({ repo, towline }) => {
  await towline.ok("run", repo.plan({ tasks: ["a"] }), "--draft");
  const api = await Api.signIn(towline);
  const hold = (headers) => api.post("/api/task/hold", { task: "a" }, headers);
  const { origin, port } = new URL(api.url);
  const others = [
    { host: `rebound.example:${port}` },
    { host: `localhost.example:${port}`, origin: `http://localhost.example:${port}` },
    { origin: "https://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
  ];
  for (const headers of others) {
    expect((await hold(headers)).status, JSON.stringify(headers)).toBe(403);
    expect((await api.send("/api/report", { headers })).status).toBe(403);
  }
  expect((await api.send("/", { headers: others[0] })).status).toBe(403);
  expect((await hold({ "content-type": "text/plain" })).status).toBe(400);
  expect((await api.send("/api/task/hold?task=a")).status).toBe(405);
  for (const headers of [{}, { "transfer-encoding": "chunked" }])
    expect((await api.post("/api/task/hold", { task: "a".repeat(300_000) }, headers)).status).toBe(413);
  expect((await api.send("/assets/..%2f..%2fweb.cjs")).status).toBe(404);
  expect((await towline.task("a")).held).toBe(false);

  expect((await hold({ origin })).status).toBe(200);
  expect((await hold({ "transfer-encoding": "chunked" })).status, "with no length given").toBe(200);
  // As through a tunnel whose near end has another port.
  expect((await hold({ host: "localhost:9", origin: "http://localhost:9" })).status).toBe(200);
});

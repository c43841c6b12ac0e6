import { Validator } from "@seriousme/openapi-schema-validator";
import { OPERATIONS } from "../../src/operations/table.ts";
import { openStore } from "../../src/store/store.ts";
import { Home } from "../../src/system/home.ts";
import { expect, kill, test, until } from "../support/scenario.ts";
import { Api } from "./api.ts";

test("a route gives what its command gives, by GET and by POST", async ({ repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a", "b"] }));
  const api = await Api.signIn(towline);
  const listed = await towline.ok("task", "list", "--limit", "1", "--all");
  expect((await api.send("/api/task/list?limit=1&all=true")).data).toEqual(listed);
  expect((await api.post("/api/task/list", { limit: 1, all: true })).data).toEqual(listed);
  expect((await api.send("/api/task/show?task=a")).data).toEqual(await towline.task("a"));
  expect(await api.post("/api/land", { target: "p" })).toMatchObject({ status: 200, data: { status: "completed" } });
  expect((await towline.ok("plan", "show")).history.changes.at(-1)).toMatchObject({
    role: "user",
    command: "towline land p",
  });
});

test("bad input gets its cause and a status", async ({ towline }) => {
  const api = await Api.signIn(towline);
  const json = { "content-type": "application/json" };
  const cases = [
    [api.send("/api/task/list?limit=many"), 400, '"limit" must be a whole number'],
    [api.send("/api/task/list?all=maybe"), 400, '"all" must be true or false'],
    [api.send("/api/task/list?constructor=1"), 400, 'no argument "constructor"'],
    [api.send("/api/task/show"), 400, 'needs "task"'],
    [api.send("/api/task/show?task=none"), 404, 'no task "none"'],
    [api.send("/api/usage?since=soon"), 400, "a span such as"],
    [api.send("/api/task/frobnicate"), 404, "openapi.json"],
    [api.send("/api/events?after=x"), 400, "whole number"],
    [api.send("/api/send", { method: "POST", headers: json, body: "{" }), 400, "not JSON"],
    [api.send("/api/send", { method: "POST", headers: json, body: "[]" }), 400, "JSON object"],
    [api.post("/api/web", { stop: true }), 400, "command line"],
    [api.post("/api/mcp"), 400, "command line"],
  ];
  for (const [reply, status, cause] of cases)
    expect(await reply).toMatchObject({ status, ok: false, error: { message: expect.stringContaining(cause) } });
});

test("the OpenAPI document is valid, and has every operation as a route that answers", async ({ sandbox, towline }) => {
  const api = await Api.signIn(towline);
  const document = JSON.parse((await api.send("/api/openapi.json")).text);
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  for (const name of Object.keys(OPERATIONS)) {
    const path = `/api/${name.replaceAll(" ", "/")}`;
    const { input, effect } = await OPERATIONS[name].load();
    const { get, post } = document.paths[path];
    expect(get !== undefined, name).toBe(effect === "reads");
    expect(Object.keys(post.requestBody.content["application/json"].schema.properties)).toEqual(
      Object.keys(input).filter((key) => !input[key].isLocal),
    );
    const { status, error } = await api.post(path);
    expect(status, `${name}: ${error?.message}`).toBeLessThan(500);
  }
  expect(sandbox.read("home/web.log")).toBe("");
});

test("a fix runs as operations, never in a shell, and returns while its plan goes on", async ({
  sandbox,
  repo,
  towline,
}) => {
  const plan = repo.plan({ run: `${sandbox.gate("go")}; touch $TOWLINE_TASK`, tasks: ["a", "b"] });
  const api = await Api.signIn(towline.with({ cwd: sandbox.root }));
  for (const command of [
    "touch made",
    "towline report; touch made",
    "towline report && touch made",
    "towline send a $(touch made)",
    "towline task open a",
  ])
    expect(await api.post("/api/fix", { command }), command).toMatchObject({
      status: 400,
      error: { message: expect.stringContaining("terminal") },
    });

  expect((await api.post("/api/fix", { command: `cd ${repo.root} && towline run ${plan}` })).status).toBe(200);
  await towline.reaches("b", "working");
  const sent = await api.post("/api/fix", { command: "towline send a 'It'\\''s $HOME' && towline task hold b" });
  expect(sent.data.message).toMatch(/Stored the message.*p\/b is working/s);
  expect(sent.actions[sent.data.next]).toMatchObject({ label: "Release", kind: "run" });
  expect((await towline.ok("message", "list")).messages[0].text).toBe("It's $HOME");
});

test("a landing is refused when it is no longer the one that was previewed", async ({ sandbox, repo, towline }) => {
  await towline.ok("run", repo.plan({ tasks: ["a", { id: "b", run: `${sandbox.gate("go")}; touch b` }] }), "--detach");
  await towline.reaches("a", "delivered");
  const api = await Api.signIn(towline);
  const land = (rest) => api.post("/api/fix", { command: "towline land p", ...rest });
  const before = repo.head();
  const first = (await land({ dryRun: true })).data;
  expect(first.message).toContain("land 1 task");
  sandbox.open("go");
  await towline.settled();
  expect((await land({ previewed: first.digest })).error.code).toBe("stale_digest");
  expect(repo.head()).toBe(before);
  expect((await land({ previewed: (await land({ dryRun: true })).data.digest })).data.message).toContain(
    "Landed 2 tasks",
  );
  expect((await api.post("/api/fix", { command: "towline plan stop p", dryRun: true })).error.message).toContain(
    "no preview",
  );
});

test("the event stream resumes from its last id with no gap or repeat, across a killed controller", async ({
  sandbox,
  repo,
  towline,
}) => {
  const api = await Api.signIn(towline);
  const whole = await api.follow();
  const first = await api.follow();
  const run = `${sandbox.gate("talk")}; echo hello; ${sandbox.gate("go")}; touch $TOWLINE_TASK`;
  await towline.ok("run", repo.plan({ run, tasks: ["a", { id: "b", needs: ["a"] }] }), "--detach");
  await until(() => first.named("event").some(({ data }) => data.kind === "working"));
  await until(() => sandbox.journals().includes("turn-started"));
  sandbox.open("talk");
  await until(() => first.named("logs").some(({ data }) => data.tasks.includes("p/a")));
  first.close();

  await kill(await towline.controllerPid());
  sandbox.open("go");
  await towline.settled();
  const second = await api.follow({ "last-event-id": first.events.findLast(({ id }) => id).id });
  await until(() => second.named("ready").length > 0);
  await until(() => whole.events.some(({ id }) => id === second.named("ready")[0].id));
  expect([...first.named("event"), ...second.named("event")]).toEqual(whole.named("event"));
  expect(second.named("event").map(({ data }) => `${data.task} ${data.kind}`)).toContain("p/b delivered");
  expect(whole.named("changed").length).toBeGreaterThan(0);
});

test("usage --since leaves out what ran before", async ({ sandbox, repo, towline }) => {
  await towline.run(repo.plan({ tasks: ["a", "b"] }));
  const store = openStore(new Home(sandbox.env.TOWLINE_HOME));
  store.run("UPDATE meters SET lastAt = lastAt - 7200000 WHERE task = 'p/a'");
  store.close();
  const tasksSince = async (span) =>
    (await towline.ok("usage", "--since", span)).by.task.groups.map(({ name }) => name).sort();
  expect([await tasksSince("1h"), await tasksSince("30d")]).toEqual([["p/b"], ["p/a", "p/b"]]);
});

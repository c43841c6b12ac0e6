import { asTowlineError } from "../../src/operations/failure.ts";
import { invoke } from "../../src/operations/invoke.ts";
import { OPERATIONS } from "../../src/operations/table.ts";
import { toolName } from "../../src/operations/tool-name.ts";
import { connectMcp } from "../support/mcp.ts";
import { expect, test } from "../support/scenario.ts";
import type { Towline } from "../support/towline.ts";
import { everyRole } from "./support.ts";

type Name = keyof typeof OPERATIONS;
const ROLES = ["user", "operator", "lead", "worker", "reviewer"] as const;

/** Names nothing, so that a call which gets past the roles changes nothing. */
const NONE = "nothing-of-this-name";
const task = { task: NONE };
const plan = { plan: NONE };
const session = { session: NONE };

/** The last of `ROLES` that may call each operation, whether it only reads, and what it is called with. */
const RULES: Record<Name, [(typeof ROLES)[number], "reads" | "changes", Record<string, string>]> = {
  run: ["operator", "changes", { file: NONE }],
  report: ["lead", "reads", {}],
  send: ["lead", "changes", { ...task, text: "x" }],
  answer: ["lead", "changes", { question: "99", text: "x" }],
  land: ["user", "changes", { target: NONE }],
  archive: ["user", "changes", { target: NONE }],
  usage: ["lead", "reads", {}],
  web: ["user", "changes", {}],
  mcp: ["reviewer", "reads", {}],
  operator: ["user", "changes", { agent: NONE }],
  init: ["user", "changes", {}],
  doctor: ["operator", "reads", {}],
  completion: ["user", "reads", { shell: "bash" }],
  "plan list": ["lead", "reads", {}],
  "plan show": ["lead", "reads", plan],
  "plan start": ["operator", "changes", plan],
  "plan stop": ["operator", "changes", plan],
  "plan cancel": ["operator", "changes", plan],
  "plan diff": ["lead", "reads", plan],
  "plan open": ["user", "changes", plan],
  "plan publish": ["operator", "changes", plan],
  "task list": ["lead", "reads", {}],
  "task show": ["reviewer", "reads", task],
  "task context": ["reviewer", "reads", task],
  "task inspect": ["lead", "reads", task],
  "task diff": ["reviewer", "reads", task],
  "task logs": ["reviewer", "reads", task],
  "task open": ["user", "changes", task],
  "task add": ["lead", "changes", { title: "x", ...plan }],
  "task retry": ["lead", "changes", task],
  "task accept": ["user", "changes", task],
  "task hold": ["operator", "changes", task],
  "task release": ["operator", "changes", task],
  "task cancel": ["operator", "changes", task],
  "task reconcile": ["lead", "changes", task],
  "message list": ["reviewer", "reads", {}],
  "message show": ["reviewer", "reads", { message: NONE }],
  "message cancel": ["lead", "changes", { message: NONE }],
  "question list": ["reviewer", "reads", {}],
  "question show": ["reviewer", "reads", { question: "99" }],
  "question ask": ["reviewer", "changes", { ...task, text: "x" }],
  "session list": ["lead", "reads", {}],
  "session show": ["lead", "reads", session],
  "session wake": ["lead", "changes", session],
  "session interrupt": ["lead", "changes", session],
  "session stop": ["operator", "changes", session],
  "session retry show": ["lead", "reads", session],
  "session retry cancel": ["lead", "changes", session],
  "session retry disable": ["operator", "changes", session],
  "session retry enable": ["operator", "changes", session],
  "delivery show": ["lead", "reads", task],
  "delivery diff": ["lead", "reads", task],
  "delivery adopt": ["user", "changes", { ...task, reviewedDiff: "x", reason: "x" }],
  "delivery verify": ["lead", "changes", task],
  "seat list": ["lead", "reads", {}],
  "seat take": ["operator", "changes", { seat: `plan@${NONE}` }],
  "seat release": ["lead", "changes", { seat: `plan@${NONE}` }],
  "machine list": ["lead", "reads", {}],
  "machine drain": ["user", "changes", { name: NONE }],
  "machine join": ["user", "changes", { url: NONE, name: NONE }],
  "controller status": ["lead", "reads", {}],
  "controller start": ["user", "changes", {}],
  "controller stop": ["user", "changes", {}],
};

const NAMES = Object.keys(RULES) as Name[];

const QUIET = { note() {}, warn() {}, display: () => Promise.reject(new Error("nothing is to be followed")) };

/** What the command line does once it has parsed its words. A process for each of these calls would take minutes. */
async function errorOf({ cwd, env }: Towline, name: Name) {
  const call = invoke(name, await OPERATIONS[name].load(), RULES[name][2], { cwd, variables: env, surface: QUIET });
  return call.then(() => undefined, asTowlineError);
}

test("every operation has a rule", () => {
  expect(NAMES.toSorted()).toEqual(Object.keys(OPERATIONS).sort());
});

test("every operation is tried as every role, directly and over MCP", async ({ sandbox, repo, towline }) => {
  const { worker, reviewer, lead, consulted, resident, operator } = await everyRole(sandbox, repo, towline);
  const callers = [
    ["operator", "operator", operator],
    ["resident", "operator", resident],
    ["lead", "lead", lead],
    ["consulted", "lead", consulted],
    ["worker", "worker", worker],
    ["reviewer", "reviewer", reviewer],
    // Last, since its last call stops the controller.
    ["user", "user", towline],
  ] as const;

  for (const [caller, role, cli] of callers) {
    const allowed = NAMES.filter(
      (name) =>
        ROLES.indexOf(role) <= ROLES.indexOf(RULES[name][0]) && (caller !== "consulted" || RULES[name][1] === "reads"),
    );
    const mcp = role === "user" ? undefined : await connectMcp(cli);
    const passed = { direct: [] as Name[], mcp: [] as Name[] };
    for (const name of NAMES) {
      const [error, reply] = await Promise.all([errorOf(cli, name), mcp?.call(toolName(name), RULES[name][2])]);
      expect(["bad_identity", "internal"], `${caller}: ${name}: ${error?.message}`).not.toContain(error?.code);
      if (error?.code === "forbidden") expect(error.fix).toContain(`towline ${name}`);
      else passed.direct.push(name);
      if (reply?.error?.code !== "forbidden") passed.mcp.push(name);
    }
    expect(passed.direct, caller).toEqual(allowed);
    if (!mcp) continue;
    expect(passed.mcp, caller).toEqual(allowed);
    expect(await cli.json("land", "p"), caller).toMatchObject({ code: 1, error: { code: "forbidden" } });
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint]).sort(), caller).toEqual(
      allowed.flatMap((name) => (name === "mcp" ? [] : [[toolName(name), RULES[name][1] === "reads"]])).sort(),
    );
  }
});

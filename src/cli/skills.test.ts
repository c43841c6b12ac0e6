import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { USERS_FLAGS } from "../operations/access/admit.ts";
import { OPERATIONS, operationIn } from "../operations/table.ts";
import { toolName } from "../operations/tool-name.ts";
import { parseInput } from "./arguments.ts";

const SKILLS = new URL("../../skills/", import.meta.url);
const ROLES = ["lead", "operator", "reviewer", "worker"];

/** What a skill names as the user's to run. */
const FOR_THE_USER = ["towline land <plan>"];

/** The tools that a worker's own server has. */
const WORKER_TOOLS = [
  ...readFileSync(new URL("../host/worker-tools.ts", import.meta.url), "utf8").matchAll(/registerTool\(\s*"(\w+)"/g),
].map(([, name]) => name);

test("there is a skill for each agent's role", () => {
  expect(readdirSync(SKILLS).sort()).toEqual(ROLES.map((role) => `towline-${role}`));
});

test.each(ROLES)("every command in the %s's skill is one that it may give", async (role) => {
  const text = readFileSync(new URL(`towline-${role}/SKILL.md`, SKILLS), "utf8");
  const spans = [...text.replace(/```.*?```/gs, "").matchAll(/`([^`]+)`/g)].map(([, span]) => span);
  const commands = spans.filter((span) => /^towline\s/.test(span));
  expect(text).toMatch(new RegExp(`^---\\s+name: towline-${role}\\ndescription: .+\\n---\\n`));
  expect(commands.length).toBeGreaterThan(0);

  for (const command of commands) {
    const words = command.split(/\s+/).slice(1);
    const name = operationIn(words);
    expect(name, command).toBeDefined();
    const operation = await OPERATIONS[name].load();
    const rest = words.slice(name.split(" ").length);
    // With no arguments it only names the command.
    const input = rest.length > 0 ? parseInput(name, operation, rest) : {};
    const mayGive = operation.roles.includes(role) && !Object.keys(USERS_FLAGS).some((flag) => input[flag]);
    expect(mayGive, command).toBe(!FOR_THE_USER.includes(command));
  }
  const tools = role === "worker" ? WORKER_TOOLS : Object.keys(OPERATIONS).map(toolName);
  for (const tool of spans.filter((span) => /^[a-z]+_[a-z_]+$/.test(span))) expect(tools).toContain(tool);
});

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import type { Towline } from "./towline.ts";

/** `towline mcp`, through the official client. It is closed with the test. */
export async function connectMcp(towline: Towline, ...flags: string[]) {
  const { cwd, env } = towline;
  const transport = new StdioClientTransport({ command: "towline", args: ["mcp", ...flags], cwd, env });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const raw = (name: string, input = {}) =>
    client.callTool({ name, arguments: input }, undefined, { timeout: 150_000 });
  const call = async (name: string, input = {}) => (await raw(name, input)).structuredContent;
  return {
    client,
    pid: transport.pid,
    raw,
    call,
    /** The `data` of a call that must succeed. */
    async ok(name: string, input = {}) {
      const { error, data } = await call(name, input);
      expect(error).toBeUndefined();
      return data;
    },
  };
}

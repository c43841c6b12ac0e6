import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";
import { version } from "../../package.json";
import { type Parking, QUESTION_LIMITS } from "../core/question.ts";
import { dial } from "../system/channel.ts";
import { Home } from "../system/home.ts";
import { type ToolCall, type ToolReply, toolSocket } from "./protocol.ts";

// The MCP server that a worker's agent starts. It passes each call on to the host of that one attempt.

const [root = "", launch = ""] = process.argv.slice(2);
const A_DAY = 24 * 60 * 60;

async function pass(call: ToolCall): Promise<{ content: { type: "text"; text: string }[] }> {
  const host = await dial<ToolReply, ToolCall>(new Home(root), toolSocket(launch));
  const text = await new Promise<string | undefined>((resolve) => {
    if (!host) return resolve(undefined);
    host.onMessage = (reply) => resolve(reply.text);
    void host.closed.then(() => resolve(undefined));
    host.send(call);
  });
  host?.close();
  if (text === undefined) throw new Error("This attempt is over, and the call was not recorded.");
  return { content: [{ type: "text", text }] };
}

const sentences = z.string().trim().min(1).max(QUESTION_LIMITS.text);
const server = new McpServer({ name: "towline", version });

server.registerTool(
  "read_packet",
  {
    description: "Read your task again: its goal, scope, acceptance, checks and rules.",
    annotations: { readOnlyHint: true },
  },
  () => pass({ type: "packet" }),
);

server.registerTool(
  "ask",
  {
    description:
      "Ask the user for a decision that you cannot make yourself. The answer may take hours, and comes in your next turn.",
    inputSchema: {
      question: sentences,
      choices: z.array(z.string().trim().min(1).max(QUESTION_LIMITS.choice)).max(QUESTION_LIMITS.choices).optional(),
    },
  },
  ({ question, choices = [] }) => pass({ type: "ask", text: question, choices }),
);

server.registerTool(
  "park",
  {
    description:
      "Wait until something happens: another task is delivered, some time passes, or else a person does what you name.",
    inputSchema: {
      awaits: sentences.describe("What or whom you are waiting for"),
      task: z
        .string()
        .max(300)
        .optional()
        .describe("The id of a task in this plan, to be resumed when it is delivered"),
      seconds: z.number().min(1).max(A_DAY).optional().describe("To be resumed after this long"),
    },
  },
  ({ awaits: reason, task, seconds }) => {
    const timed: Parking = seconds
      ? { kind: "time", until: Date.now() + Math.round(seconds * 1000), reason }
      : { kind: "person", reason };
    return pass({ type: "park", parking: task ? { kind: "task", task, reason } : timed });
  },
);

server.registerTool(
  "give_up",
  { description: "Report that the task cannot be done as it is written, and why.", inputSchema: { reason: sentences } },
  ({ reason }) => pass({ type: "park", parking: { kind: "impossible", reason } }),
);

void server.connect(new StdioServerTransport());

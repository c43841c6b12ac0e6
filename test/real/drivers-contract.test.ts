import { shellWord } from "../../src/core/text.ts";
import { AGENT_KINDS } from "./support/agents.ts";
import { driverContract } from "./support/contract.ts";
import { fixture } from "./support/driver-rig.ts";
import { prepareOpenCode } from "./support/opencode.ts";

for (const kind of AGENT_KINDS) driverContract({ name: kind, kind, model: null, command: null });
driverContract({ name: "command", kind: "command", command: `node ${shellWord(fixture("command-agent.mjs"))}` });
driverContract(
  { name: "opencode", kind: "acp", model: null, command: "opencode acp", preset: "opencode" },
  { prepare: prepareOpenCode },
);

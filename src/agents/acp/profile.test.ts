import { expect, test } from "vitest";
import { ACP_PRESETS } from "../../core/definition.ts";
import { acpProfile } from "./profile.ts";

const profile = (command, preset = null) =>
  acpProfile(
    { name: "mine", kind: "acp", model: null, command, preset },
    { permissions: "workspace", network: false },
    {},
  );

test.for(Object.entries(ACP_PRESETS))(
  "the preset %s can be installed and opened, and is not confined",
  ([name, command]) => {
    const { program, installCommand, confined, interactive } = profile(command, name);
    expect([program, confined]).toEqual([command.split(" ")[0], false]);
    expect(installCommand).toContain(" install ");
    expect(interactive("s1")?.at(-1)).toMatch(/s1$/);
    expect(interactive(null)?.join(" ")).not.toMatch(/resume|--session/);
  },
);

test.for([
  ["my-agent --acp", "my-agent"],
  ["/opt/agent/run", "/opt/agent/run"],
  ["./agent.sh", null],
  ["KEY=1 my-agent", null],
  ["cd tools && ./agent", null],
  ["$HOME/agent", null],
])("the program of `%s` is %s", ([command, program]) => {
  expect(profile(command)).toMatchObject({ program, product: "mine", capabilities: { steer: "if-offered" } });
});

test.for([
  ["npx -y opencode-ai@1.19.5 acp", "OpenCode"],
  ["'/opt/my tools/opencode' acp --pure", "OpenCode"],
  ["npx @agentclientprotocol/codex-acp", "Codex (ACP bridge)"],
  ["npx @google/gemini-cli --acp", "Gemini CLI"],
  ["my-agent --like opencode", "mine"],
])("`%s` is known as %s", ([command, product]) => {
  expect(profile(command).product).toBe(product);
});

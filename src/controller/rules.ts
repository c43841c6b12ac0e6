import type { PacketFacts } from "../core/packet.ts";
import { fileAt } from "../git/history.ts";
import type { Site } from "./controller.ts";

const RULE_FILES = ["AGENTS.md", "CLAUDE.md"];
const rulesByCommit = new Map<string, Promise<PacketFacts["rules"]>>();

/** From the base, since a task's branch is an agent's word. */
export function rulesOf({ mirror, base }: Site): Promise<PacketFacts["rules"]> {
  const read = async (): Promise<PacketFacts["rules"]> => {
    const texts = await Promise.all(RULE_FILES.map((name) => fileAt(mirror, base.commit, name)));
    return RULE_FILES.flatMap((name, index) => {
      const text = texts[index];
      return text?.trim() && texts.indexOf(text) === index ? [{ name, text }] : [];
    });
  };
  const rules = rulesByCommit.get(base.commit) ?? read();
  rulesByCommit.set(base.commit, rules);
  rules.catch(() => rulesByCommit.delete(base.commit));
  return rules;
}

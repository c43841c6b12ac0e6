import type { Environment } from "../../core/plan.ts";
import { type Fields, fieldsOf, readFields, under } from "../files.ts";

export function configFolder(environment: Environment): string | undefined {
  return environment.CLAUDE_CONFIG_DIR || under(environment.HOME, ".claude");
}

export function userSettings(environment: Environment): Fields {
  return readFields(under(configFolder(environment), "settings.json"));
}

/** The variables that Claude Code will see: its settings can set some too. */
export function variablesOf(environment: Environment): Fields {
  return { ...environment, ...fieldsOf(userSettings(environment).env) };
}

import { bare } from "./inline.ts";
import { DESIGN } from "./keywords.ts";

/** What a heading or label says of the lines under it. */
export type Role =
  | "work"
  | "phase"
  | "prerequisites"
  | "dependencies"
  | "dependents"
  | "parent"
  | "acceptance"
  | "checks"
  | "form"
  | "design"
  | "example"
  | "excluded"
  | "aside";

export const PHASE =
  /(?:\b(?:phase|wave|stage|milestone|batch|step|track|fase|étape)|阶段|フェーズ|этап)(?: ?\d{1,3}| [A-Z])(?!\w)|第.{1,3}?(?:阶段|波|批)/i;

const whole = (words: string): RegExp => new RegExp(`^(?:${words})$`, "i");
const leading = (words: string): RegExp => new RegExp(`^(?:${words})(?![a-z])`, "i");

// Most must be the whole label: "Design" holds no work, but "Design system" does.
const ROLES: [Role, RegExp][] = [
  ["phase", leading(PHASE.source)],
  [
    "excluded",
    leading(
      "(?:explicitly )?(?:out[ -]of[ -]scope|non[ -]?goals?|not (?:in scope|included|part of|planned|in this)|exclu(?:ded|sions?)|deferred|won.t (?:do|fix))|不在范围|対象外|fuera de alcance|fora do escopo|hors périmètre|nicht (?:im umfang|enthalten|teil)|nicht-ziele|вне рамок|не входит|非目标|范围外|スコープ外",
    ),
  ],
  ["excluded", whole("later|future(?: work)?|follow[ -]?ups?|dropped|superseded|postponed|parked|icebox|nice to have")],
  [
    "prerequisites",
    whole(
      "(?:this (?:issue |task )?)?(?:is )?(?:blocked[ -](?:by|on)|depends[ -](?:up)?on)(?: (?:the following|these)(?: \\w+)?)?|blockers?|requires|needs|pre-?requisites?|waits on|waiting (?:on|for)|external dependencies|前置(?:条件|任务)?|前提(?:条件)?|depende de|bloqueado por|bloqué par|dépend de|blockiert durch|abhängig von|зависит от|선행",
    ),
  ],
  [
    "dependencies",
    whole(
      "deps|dependenc(?:y|ies)(?: graph| map| notes| chain)?|依赖(?:关系)?|依存(?:関係)?|dependencias|dépendances|abhängigkeiten|зависимости",
    ),
  ],
  ["dependents", whole("blocks|blocking|unblocks")],
  ["parent", whole("parent(?: issue| epic| prd| tracker)?|epic|tracker|part of|tracked (?:in|by)")],
  [
    "acceptance",
    leading(
      "acceptance|done when|definition of done|(?:success|exit|completion) criteria|验收|受け入れ|完了条件|criterios de aceptación|akzeptanzkriterien",
    ),
  ],
  [
    "checks",
    whole("verif(?:y|ication)(?: steps| commands)?|validation|checks|test(?:s|ing| plan)?|how to (?:test|verify)"),
  ],
  ["form", whole("priority|severity|size|type|code of conduct|pre-?flight checklist")],
  ["design", whole(DESIGN)],
  ["example", whole("(?:for )?examples?(?: .*)?|templates?|sample|(?:steps to )?reproduc(?:e|tion)")],
  [
    "aside",
    leading(
      "related|references?(?! (?:implementation|app|client|server))|see also|prior art|(?:old|earlier|prior|first|failed) attempts?|previous(?:ly| work| attempts?)|already (?:done|landed|merged|shipped)|similar|参考|相关|関連",
    ),
  ],
  [
    "aside",
    whole(
      "background|context|notes?|links|resources|baseline(?: prs?| pull requests?)?|history|changelog|(?:status )?updates?(?: [\\d/-]+)?|duplicates?|risks?|open questions|motivation|problem|what happened|describe the bug|(?:progress|status) log|背景",
    ),
  ],
  [
    "work",
    whole(
      "(?:the |child |sub-?|remaining |open |implementation |executable )?(?:tasks|issues|tickets|work(?: items)?|children|members|slices|stories|phases|waves)|(?:in )?scope|implementation|executable|to ?do|任务|タスク|aufgaben|tareas|tâches|tarefas|задачи",
    ),
  ],
];

const LEFT_OUT = /\((?:out of scope|deferred|not (?:in scope|part of|in this|tracked))[^()]*\):?$/i;
/** A sentence that leads to a list of lookalikes. */
const CITES =
  /\b(?:same (?:\w+ )?as|similar(?: to)?|related(?: to)?|duplicates? of|see(?: also)?|(?:(?:seen|reported|came up) in|(?:also|already) reported|ran into)(?: \w+){0,3}) ?:$/i;
/** A sentence that leads to the work, under whatever heading. */
const DIVIDES = /\b(?:(?:split|broken|divided)\b.{0,40} into|tracked in|consists of|made up of)(?: [\w-]+){0,3}:$/i;

export function roleOf(label: string): Role | null {
  if (label.length > 200) return null;
  const name = bare(label.replace(/^\d{1,2}[.)] /, "").replace(/ ?\([^()]*\):?$/, ""));
  if (LEFT_OUT.test(label) && !label.includes("#")) return "excluded";
  return roleNamed(name) ?? jointRole(name) ?? (CITES.test(label) ? "aside" : DIVIDES.test(label) ? "work" : null);
}

function roleNamed(name: string): Role | undefined {
  return ROLES.find(([, pattern]) => pattern.test(name))?.[0];
}

/** "Dependencies / Blockers", or "Risks and dependencies". */
function jointRole(name: string): Role | undefined {
  const parts = name.split(/ ?[/&] ?| and /);
  const roles = parts.length === 2 ? parts.map(roleNamed) : [];
  const needs = roles.filter((role) => role === "prerequisites" || role === "dependencies");
  return needs.length > 0 && roles.every((role) => role && role !== "work") ? "dependencies" : undefined;
}

/** The role of the nearest label above that has one. Nothing under an exclusion or an example escapes it. */
export function sectionOf({ under }: { under: readonly { role: Role | null }[] }): Role | null {
  const roles = under.flatMap(({ role }) => role ?? []);
  return roles.find((role) => role === "excluded" || role === "example") ?? roles[0] ?? null;
}

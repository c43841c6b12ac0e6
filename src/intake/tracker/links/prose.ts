/** What is written in a prerequisite's place without being one: a pointer, a pledge, or the work's own status. */
const REMARK =
  /^(?:(?:no|see|as) |(?:the following|these)\b|I(?:['’]\w+)? |(?:a |code )?(?:review(?:ers?)?|ci|rebase|merge|triage)$|(?:listed|shown|noted|recorded|tracked) )/i;
const AWAITED =
  /\b(?:approv|sign(?:ed|s)?[ -]?off|signed|deci[ds]|agree|confirm|releas|ship|launch|publish|provision|grant|credential|audit|freeze|legal|vendor|upstream|contract|budget|must (?:be|land|exist))|\b(?:review|access|keys?|design|ready|available|merged|live)\b|https?:/i;
const DELIVERED =
  "(?:merged|landed|shipped|done|implemented|delivered|resolved|fixed|closed|completed|in review) (?:via|in|by|as|with) (?:PR ?)?[\\w./-]{0,200}#\\d+";
const PROPOSED = "PR(?:: ?#\\d+| ?#\\d+ (?:is )?(?:open(?:ed)?|up|drafted|in review))";
const STATE = "(?:in progress|in review|wip|done|merged|started|ready|assigned to [@\\w-]+|@[\\w-]+)(?= ?(?:$|[,).]))";
const STATUS = new RegExp(`(?:[,(] ?| )(?:now )?${DELIVERED}\\)?|[,(] ?(?:${PROPOSED}|${STATE})\\)?`, "gi");

export function isRemark(text: string): boolean {
  return REMARK.test(text);
}

/** Whether words sound like something to wait for, as "legal sign-off" does and "login" or a package's name do not. */
export function isAwaited(text: string): boolean {
  return AWAITED.test(text);
}

/** Notes such as "merged via #146" are added to a row as the work goes on, and must not change its needs. */
export function withoutStatus(text: string): string {
  return text.replace(STATUS, "");
}

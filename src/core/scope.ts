const WILDCARD = /[*?[{(]/;
const WILDCARD_END = /[*?\]})]/;

/** An entry of a scope as a path from the repository's root. The root itself is empty. */
export function scopeEntry(entry: string): string {
  return entry
    .trim()
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

/** Whether some path could lie in both. In doubt it says yes. An empty scope overlaps nothing. */
export function scopesOverlap(a: readonly string[], b: readonly string[]): boolean {
  const others = included(b);
  return included(a).some((one) => others.some((other) => entriesOverlap(one, other)));
}

/** An exclusion only narrows a scope, so it is safe to leave out. */
function included(scope: readonly string[]): string[] {
  const entries = scope.filter((entry) => !entry.startsWith("!")).map(scopeEntry);
  return entries.length === 0 && scope.length > 0 ? [""] : entries;
}

function entriesOverlap(a: string, b: string): boolean {
  if (a === "" || b === "") return true;
  const [left, right] = [a.split("/"), b.split("/")];
  for (let at = 0; at < Math.min(left.length, right.length); at++) {
    const [one = "", other = ""] = [left[at], right[at]];
    if (spansFolders(one) || spansFolders(other)) return !namesFiles(left) || !namesFiles(right) || lastMeet(a, b);
    if (!namesMeet(one, other)) return false;
  }
  // The shorter one may be a folder that holds the other.
  return true;
}

const spansFolders = (part: string): boolean => part.includes("**") || (part.includes("{") && !part.includes("}"));
const namesFiles = (parts: readonly string[]): boolean => /[^.]\.\w+$/.test(parts.at(-1) ?? "");
const lastMeet = (a: string, b: string): boolean => namesMeet(a.split("/").at(-1) ?? "", b.split("/").at(-1) ?? "");

/** Two patterns for one name cannot meet if their fixed starts, or their fixed ends, differ. */
function namesMeet(a: string, b: string): boolean {
  if (!WILDCARD.test(a) && !WILDCARD.test(b)) return a === b;
  const [startA = "", startB = ""] = [a, b].map((name) => name.split(WILDCARD)[0]?.replace(/[@+!]$/, ""));
  const [endA = "", endB = ""] = [a, b].map((name) => name.split(WILDCARD_END).at(-1));
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

// Tells the code that acts on the outside. What is not known to only read counts as an act.
import ts from "typescript";

/** These move no ref, and change no file of a checkout. Some add objects, which nothing refers to yet. */
const GIT_READS =
  `bundle cat-file check-attr check-ignore cherry commit-tree diff diff-index diff-tree for-each-ref grep
  hash-object log ls-files ls-remote ls-tree merge-base merge-tree patch-id rev-list rev-parse show status var version
  write-tree`
    .split(/\s+/)
    .concat("stash list", "worktree list", "remote get-url", "lfs version");
/** These only read as long as they are given one name and no value, or one of these flags. */
const GIT_LOOKUPS = { commands: ["config", "symbolic-ref"], flags: ["--get", "--get-regexp", "--list"] };

/** The methods that take git's arguments, with their place. */
const GIT_RUNNERS = { "Git.run": 0, "Git.text": 0, "Git.ask": 0, "Git.records": 0, "Git.lines": 0, "Remote.run": 1 };

/** The ways out that have no body to look into, each with its methods that only read. */
const INTERFACE_READS = {
  Forge: `repository closingCommit findPullRequests pullRequest pullRequestStates findNote branchChecks jobLog
    reviewThreads boardItems boardStatuses`.split(/\s+/),
  Machine: ["follow", "peek", "agentFacts", "isPortFree"],
  HostHandle: [],
};

/** `Class.method`, or a function's own name. */
export function nameOf(declaration) {
  const { parent, name } = declaration;
  const owner = ts.isClassDeclaration(parent) || ts.isInterfaceDeclaration(parent) ? `${parent.name.text}.` : "";
  return `${owner}${name?.getText() ?? "constructor"}`;
}

export function declarationOf(checker, node) {
  const { parent } = node;
  const symbol = ts.isShorthandPropertyAssignment(parent)
    ? checker.getShorthandAssignmentValueSymbol(parent)
    : ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent)
      ? checker.getTypeAtLocation(parent.parent).getProperty(node.text)
      : checker.getSymbolAtLocation(node);
  return (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)?.valueDeclaration;
}

/** A list's words, with undefined for what only a run can tell. */
function wordsOf(checker, node) {
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isSpreadElement(node)) return wordsOf(checker, node.expression);
  if (ts.isArrayLiteralExpression(node)) return node.elements.flatMap((element) => wordsOf(checker, element));
  const declaration = ts.isIdentifier(node) && declarationOf(checker, node);
  const value = declaration && ts.isVariableDeclaration(declaration) && declaration.initializer;
  return value ? wordsOf(checker, value) : [undefined];
}

function gitAct(words) {
  const at = words.findIndex((word, index) => !word?.startsWith("-") && words[index - 1] !== "-c");
  const [command, ...rest] = words.slice(at);
  if (GIT_READS.includes(command) || GIT_READS.includes(`${command} ${rest[0]}`)) return undefined;
  const names = rest.filter((word) => !/^(--type=|--quiet$)/.test(word));
  const isLookup = GIT_LOOKUPS.flags.some((flag) => rest.includes(flag)) || (names.length === 1 && names[0]);
  if (GIT_LOOKUPS.commands.includes(command) && isLookup) return undefined;
  return `git ${command ?? "with arguments that cannot be read here"}`;
}

export const isGitRunner = (name) => Object.hasOwn(GIT_RUNNERS, name);

/** What the use of a declaration at the identifier `node` does by itself, if it is an act. */
export function actOf(checker, node, declaration) {
  const { fileName } = declaration.getSourceFile();
  if (fileName.endsWith("/child_process.d.ts"))
    return ts.isFunctionDeclaration(declaration) ? `the start of a process by ${node.text}` : undefined;
  if (!ts.isMethodDeclaration(declaration) && !ts.isMethodSignature(declaration)) return undefined;
  const name = nameOf(declaration);
  if (isGitRunner(name)) {
    const call = node.parent.parent;
    const args = ts.isCallExpression(call) && call.arguments[GIT_RUNNERS[name]];
    return gitAct(args ? wordsOf(checker, args) : [undefined]);
  }
  const [owner, method] = name.split(".");
  return Object.hasOwn(INTERFACE_READS, owner) && !INTERFACE_READS[owner].includes(method) ? name : undefined;
}

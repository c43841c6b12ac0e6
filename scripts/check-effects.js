// Fails when the controller, a host or an operation acts on the outside anywhere but in a call of `effect`. It may be
// given the root of another checkout.
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { actOf, declarationOf, isGitRunner, nameOf } from "./effects/acts.js";
import { EXEMPT } from "./effects/exemptions.js";

process.chdir(process.argv[2] ?? fileURLToPath(new URL("..", import.meta.url)));

/** Here an act must stand in an effect within its own file. */
const CALLERS = /^src\/(controller|host|operations)\//;
/** Here a function may leave that to its callers, and is then an act itself. */
const LEAVES = /^src\/(git\/|system\/programs|machines\/[^/]+$)/;

const { options, fileNames } = ts.parseJsonConfigFileContent(
  ts.readConfigFile("tsconfig.json", ts.sys.readFile).config,
  ts.sys,
  process.cwd(),
);
const pathOf = (node) => relative(".", node.getSourceFile().fileName);
const roots = fileNames.filter((name) => [CALLERS, LEAVES].some((folders) => folders.test(relative(".", name))));
const program = ts.createProgram(roots, options);
const checker = program.getTypeChecker();

const placeOf = (node) =>
  `${pathOf(node)}:${node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
const isEffect = (node) =>
  ts.isCallExpression(node) &&
  node.expression.getText() === "effect" &&
  pathOf(declarationOf(checker, node.expression)) === "src/system/effect.ts";
const isPrivate = (holder) =>
  ts.isFunctionDeclaration(holder) && !(ts.getCombinedModifierFlags(holder) & ts.ModifierFlags.Export);
/** The top-level function, constant or method that holds the node. */
const holderOf = (node) =>
  ts.findAncestor(node, (each) =>
    ts.isVariableDeclaration(each)
      ? ts.isSourceFile(each.parent.parent.parent)
      : ts.isSourceFile(each.parent) || ts.isClassDeclaration(each.parent),
  );

/** Every use of a declaration that stands in no effect, and every call of `effect`. */
const uses = [];
const effects = [];
function visit(node, isCovered) {
  if (ts.isImportDeclaration(node) || ts.isTypeNode(node)) return;
  if (isEffect(node)) effects.push(node);
  const declaration = !isCovered && ts.isIdentifier(node) && declarationOf(checker, node);
  if (declaration && declaration !== node.parent) uses.push({ node, declaration, holder: holderOf(node) });
  const isAct = (child) => isEffect(node) && child === node.arguments[1] && ts.isArrowFunction(child);
  ts.forEachChild(node, (child) => visit(child, isCovered || isAct(child)));
}
for (const name of roots) visit(program.getSourceFile(name), false);

const faults = new Set();
const acts = new Map();
const unusedExemptions = new Set(Object.keys(EXEMPT));
for (let known = -1; known !== acts.size; ) {
  known = acts.size;
  for (const { node, declaration, holder } of uses) {
    const act = actOf(checker, node, declaration) ?? acts.get(declaration);
    if (!act || isGitRunner(nameOf(holder))) continue;
    const key = `${pathOf(holder)} ${nameOf(holder)}`;
    if (key in EXEMPT) unusedExemptions.delete(key);
    else if (CALLERS.test(pathOf(node)) && !isPrivate(holder))
      faults.add(`${placeOf(node)}: ${act} stands in no effect`);
    else if (!acts.has(holder)) acts.set(holder, `${nameOf(holder)} (${act})`);
  }
}
for (const key of unusedExemptions) faults.add(`${key} is exempt, and does not act`);

// Two acts of one name would share their crash points, and the sweep might only ever reach one of them.
const literalsOf = (node) => {
  const type = checker.getTypeAtLocation(node);
  return (type.isUnion() ? type.types : [type]).map(({ value }) => value);
};
const table = program.getSourceFile("src/core/effects.ts");
const [row] = checker.getExportsOfModule(checker.getSymbolAtLocation(table)).filter(({ name }) => name === "Effect");
const places = new Map(literalsOf(row.declarations[0].name).map((name) => [name, []]));
for (const call of effects)
  for (const name of literalsOf(call.arguments[0]))
    if (!places.get(name)?.push(placeOf(call))) faults.add(`${placeOf(call)}: the effect ${name} is not in the table`);
for (const [name, found] of places)
  if (found.length !== 1) faults.add(`the effect ${name} must have one call, and has ${found.join(" and ") || "none"}`);

if (faults.size > 0) {
  console.error([...faults].join("\n"));
  console.error("Give each act a row in src/core/effects.ts, a call of `effect` and a story in test/faults/sweep.");
  process.exit(1);
}
console.log(`Checked that every act stands in one of ${places.size} effects.`);

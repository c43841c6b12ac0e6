/** What each folder of src/ may use at run time besides core and system: a whole folder, or one file of it. */
const USES = {
  store: [],
  intake: [],
  agents: [],
  git: [],
  forges: [],
  guards: [],
  host: ["agents/", "git/", "guards/test-count.ts"],
  machines: ["host/", "agents/", "git/"],
  controller: [
    "store/",
    "machines/",
    "git/",
    "guards/",
    "forges/",
    "intake/tracker/",
    "intake/home-settings.ts",
    "host/protocol.ts",
  ],
  operations: [
    "intake/",
    "store/",
    "git/",
    "guards/",
    "forges/",
    "agents/installed.ts",
    "agents/profiles.ts",
    "machines/join/agents.ts",
    "machines/join/join.ts",
    "machines/nats/probe.ts",
    "machines/nats/roll.ts",
  ],
  mcp: ["operations/"],
  http: ["operations/", "store/", "cli/arguments.ts", "cli/views/index.ts"],
  cli: ["operations/", "mcp/server.ts"],
  reference: ["intake/", "operations/", "cli/help.ts"],
};

const TESTS = "\\.test\\.ts$|/fixtures/";

const anyOf = (paths) => `^src/(${paths.join("|")})`;

/** Every folder that lies further down. A type costs nothing at run time, so it may come from any of them. */
const below = (folder) =>
  USES[folder].map((path) => path.split("/")[0]).flatMap((used) => [`${used}/`, ...below(used)]);

const rule = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

function layerRules(folder) {
  const from = { path: `^src/${folder}/` };
  const shared = ["core/", "system/", `${folder}/`];
  const allowed = [...shared, ...USES[folder]];
  return [
    rule(`${folder}-imports`, `${folder} may import only ${allowed.join(", ")}`, from, {
      path: "^src/",
      pathNot: anyOf(allowed),
      dependencyTypesNot: ["type-only"],
    }),
    rule(`${folder}-types`, `${folder} may take types only from the folders below it`, from, {
      path: "^src/",
      pathNot: anyOf([...shared, ...below(folder)]),
      dependencyTypes: ["type-only"],
    }),
  ];
}

module.exports = {
  forbidden: [
    rule("core-imports", "core is pure: no Node module, no package", { path: "^src/core/" }, { pathNot: "^src/core/" }),
    rule(
      "system-imports",
      "system may import only core/",
      { path: "^src/system/" },
      { path: "^src/", pathNot: anyOf(["core/", "system/"]) },
    ),
    ...Object.keys(USES).flatMap(layerRules),
    rule(
      "web-imports",
      "the page runs in a browser: of src/ it may import only core/, and types",
      { path: "^web/src/" },
      { pathNot: "^web/src/|^src/core/|(^|/)node_modules/", dependencyTypesNot: ["type-only"] },
    ),
    rule("no-web-code", "the server gives the page as built files", { path: "^src/" }, { path: "^web/" }),
    rule(
      "known-folders",
      "give a new folder its place in .dependency-cruiser.cjs",
      { path: "^src/", pathNot: anyOf(["core", "system", ...Object.keys(USES)].map((folder) => `${folder}/`)) },
      {},
    ),
    rule("no-test-code", "the product does not import its tests", {}, { path: `^test/|^(web/)?src/.*(${TESTS})` }),
    rule("resolvable", "an import that is not found cannot be checked", {}, { couldNotResolve: true }),
    rule(
      "no-cycles",
      "modules may not load each other in a circle",
      {},
      // The table loads an operation only when it is invoked, so an operation may read the table.
      { circular: true, viaOnly: { dependencyTypesNot: ["type-only"], pathNot: "^src/operations/table\\.ts$" } },
    ),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default", "types"],
      mainFields: ["main", "types"],
    },
  },
};

import { type Commands, dig, type RootFiles } from "./ecosystem.ts";

interface Manager {
  name: string;
  locks: string[];
  install: string;
  /** Writes no lock file, which would end up in every task's commit. */
  installUnlocked: string;
}

const NPM: Manager = {
  name: "npm",
  locks: ["package-lock.json", "npm-shrinkwrap.json"],
  install: "npm ci",
  installUnlocked: "npm install --no-package-lock",
};

// npm is last, because its lock file is the one that gets left behind by accident.
const MANAGERS: Manager[] = [
  {
    name: "pnpm",
    locks: ["pnpm-lock.yaml"],
    install: "pnpm install --frozen-lockfile",
    installUnlocked: "pnpm install --no-lockfile",
  },
  {
    name: "yarn",
    locks: ["yarn.lock"],
    install: "yarn install --frozen-lockfile",
    installUnlocked: "yarn install --no-lockfile",
  },
  {
    name: "bun",
    locks: ["bun.lock", "bun.lockb"],
    install: "bun install --frozen-lockfile",
    installUnlocked: "bun install --no-save",
  },
  NPM,
];

/** For each purpose, the names that its script goes by. */
const SCRIPTS = [["test", "test:ci", "test:run"], ["lint"], ["typecheck", "type-check", "check-types"]];
const PLACEHOLDER = /no test specified/;
const WATCHES =
  /--watch(All)?(?![\w-]|[= ]false)|\bnodemon\b|\bvitest (watch|dev)\b|\b(tsc|mocha|vitest|ava)\b[^&;|]* -w\b/;

export function nodeCommands(files: RootFiles): Commands | undefined {
  const manifest: unknown = files.parse("package.json", JSON.parse);
  if (typeof manifest !== "object" || manifest === null) return undefined;

  const [declared, version = ""] = String(dig(manifest, "packageManager")).split("@");
  const preferred =
    MANAGERS.find(({ name }) => name === declared) ??
    MANAGERS.find(({ locks }) => files.find(...locks)) ??
    MANAGERS.find(({ name }) => name === "pnpm" && files.find("pnpm-workspace.yaml")) ??
    NPM;
  const lock = files.find(...preferred.locks);
  const isModernYarn = preferred.name === "yarn" && (Number.parseInt(version, 10) >= 2 || !!files.find(".yarnrc.yml"));
  // Yarn 2 and later cannot work without writing a lock file.
  const manager = isModernYarn && !lock ? NPM : preferred;

  const hasDependencies = ["dependencies", "devDependencies", "optionalDependencies", "workspaces"].some(
    (key) => Object.keys(dig(manifest, key) ?? {}).length > 0,
  );
  const setup: string[] = [];
  if (lock) setup.push(isModernYarn ? "yarn install --immutable" : manager.install);
  else if (hasDependencies || files.find("pnpm-workspace.yaml")) setup.push(manager.installUnlocked);

  const checks = SCRIPTS.flatMap((names) => names.flatMap((name) => checkFor(manifest, name, manager)).slice(0, 1));
  return { setup, checks, sources: lock ? ["package.json", lock] : ["package.json"] };
}

function checkFor(manifest: object, name: string, manager: Manager): string[] {
  const script = dig(manifest, "scripts", name);
  if (typeof script !== "string" || script.trim() === "" || PLACEHOLDER.test(script) || WATCHES.test(script)) return [];
  // `bun test` is Bun's own runner, not the script.
  const command = name === "test" && manager.name !== "bun" ? `${manager.name} test` : `${manager.name} run ${name}`;
  // This one watches unless it is told that it runs in CI.
  return [/\breact-scripts test\b/.test(script) ? `CI=true ${command}` : command];
}

import type { Contract } from "../../core/definition.ts";
import type { Loosening } from "../asks/loosening.ts";
import type { ChangeSource, FileVersions } from "../change.ts";
import { folderOf, isProse, isSample, isTestPath, languageOf, nameOf } from "../paths.ts";
import { loosenedConfig } from "./config.ts";
import { isConfig } from "./config-files.ts";
import { runsDirectly } from "./direct.ts";
import { isCheckScript, type Step, stepsOf } from "./follow.ts";
import { LONGEST_CONFIG } from "./formats.ts";
import { evasionsIn, loosenedProgram } from "./programs.ts";
import { loosenedSteps, staysTargeted } from "./steps.ts";

const MOST_ROUNDS = 6;
const MOST_TEXT = 16_000_000;

const mayBeScript = (path: string): boolean =>
  languageOf(path)
    ? isCheckScript(path) && !isTestPath(path)
    : /^[^.]*$|\.(?:sh|bash|mk)$|^\.justfile$/.test(nameOf(path));
const mayMatter = (path: string): boolean =>
  (isConfig(path) && !isSample(path)) || (mayBeScript(path) && !isProse(path));

/** Takes in the changed files, follows the contract's commands on both sides, and says what got looser. */
export class CheckReview {
  private readonly commands: string[];
  private readonly changed: Set<string>;
  private readonly known = new Map<string, FileVersions>();
  private readonly evasions: ReturnType<typeof evasionsIn> = [];
  private readonly asked = new Set<string>();
  private steps: { parent: Step[]; head: Step[] } = { parent: [], head: [] };
  private held = 0;

  constructor(
    private readonly source: ChangeSource,
    { checks, smoke }: Contract,
  ) {
    this.commands = smoke ? [...checks, smoke] : checks;
    this.changed = new Set(source.files.map(({ path }) => path));
  }

  /** Follows the commands as far as the files in hand allow, and gives the paths that it lacks. */
  wanted(): string[] {
    const lacking = new Set<string>();
    const packages = [...this.changed].filter((path) => nameOf(path) === "package.json").map(folderOf);
    const follow = (side: "parent" | "head"): Step[] => {
      const read = (path: string): string | null => {
        if (!this.known.has(path)) lacking.add(path);
        this.asked.add(path);
        return this.known.get(path)?.[side] ?? null;
      };
      return this.commands.flatMap((command) => stepsOf(command, read, packages));
    };
    this.steps = { parent: follow("parent"), head: follow("head") };
    return [...lacking].slice(0, 200);
  }

  see(file: FileVersions): void {
    const { path, parent, head } = file;
    if (this.commands.length === 0) return;
    if (this.changed.has(path) && !this.known.has(path)) this.evasions.push(...evasionsIn(file));
    if (!mayMatter(path) && !this.asked.has(path)) return;
    const size = Math.max(parent?.length ?? 0, head?.length ?? 0);
    const isTooBig = file.cut || size > LONGEST_CONFIG || this.held + size > MOST_TEXT;
    if (!isTooBig) this.held += size;
    this.known.set(path, isTooBig ? { path, parent: null, head: null, cut: true } : file);
  }

  /** Reads on only if some changed file could be part of a check, or if it matters how tests are run. */
  async finish(hasTests: boolean): Promise<Loosening[]> {
    if (this.commands.length === 0) return [];
    const goesOn = hasTests || this.evasions.length > 0 || [...this.changed].some((path) => this.known.has(path));
    for (let round = 0, paths = this.wanted(); goesOn && paths.length > 0 && round < MOST_ROUNDS; round++) {
      await this.source.read(paths, (file) => this.see(file));
      paths = this.wanted();
    }
    const { parent, head } = this.steps;
    const programs = new Set(parent.map(({ program }) => program));
    const touched = [...this.known.values()].filter(({ path }) => this.changed.has(path));
    const ran = [...this.commands, ...parent.map(({ tool, args }) => [tool, ...args].join(" "))].join("\n");
    const unread = touched.filter(
      ({ path, cut }) => cut && (isConfig(path) || this.asked.has(path) || programs.has(path)),
    );
    return [
      ...unread.map(({ path }) => ({
        path,
        message: "this is too big to tell whether a check was loosened",
        names: [],
      })),
      ...loosenedSteps(
        parent,
        head.flatMap((step) => this.throughProgram(step)),
        this.source.files,
      ),
      ...loosenedConfig(
        touched.filter(({ path }) => isConfig(path) && !isSample(path)),
        this.source.files,
        ran,
      ),
      ...touched.filter(({ path }) => programs.has(path) && mayBeScript(path)).flatMap(loosenedProgram),
      ...this.evasions.filter(({ tool }) => tool.test(ran)),
    ];
  }

  staysTargeted(from: string, to: string): boolean {
    return staysTargeted(this.steps.parent, this.steps.head, from, to);
  }

  runsDirectly(path: string): boolean {
    return runsDirectly(this.steps.head, path);
  }

  /** A new program that names a tool of the old check, and passes a failure on, is taken to run it. */
  private throughProgram(step: Step): Step[] {
    const text = step.program && this.changed.has(step.program) ? this.known.get(step.program)?.head : undefined;
    if (!text || !/status|returncode|exitCode|check=True|Sync\(|\.main\(/.test(text)) return [step];
    const isNamed = ({ tool, family }: Step): boolean =>
      family !== "other" && text.includes(tool.split(" ").at(-1) ?? "");
    const isStillRun = ({ tool }: Step): boolean => this.steps.head.some((other) => other.tool === tool);
    const started = this.steps.parent.filter((old) => isNamed(old) && !isStillRun(old));
    return [step, ...started.map((old) => ({ ...old, force: step.force }))];
  }
}

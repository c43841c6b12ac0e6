import type { Language } from "../paths.ts";

export interface Trick {
  pattern: RegExp;
  /** Completes "this …". */
  what: string;
  /** Where the same words are honest. */
  unless?: RegExp;
  /** It picks among tests, which a contract may ask for. */
  picksTests?: true;
}

const ENDS_RUN = "ends the test run as a success";
const REPLACES = "replaces an assertion or the test function with its own";

/** What one line of test code can do to all the tests around it. Matched with strings and comments blank. */
export const IN_TESTS: Record<Language, Trick[]> = {
  javascript: [
    {
      pattern:
        /\b(?:it|test|describe|suite|context)(?:\.\w{1,12})?\.only\b|(?<![\w$.])f(?:it|describe)\("|", \{ ?only: true/g,
      what: "focuses on some tests, so that the others are not run",
    },
    {
      pattern: /\bprocess\.(?:exit|reallyExit)\(0?\)|\bprocess\.exitCode = 0|\bprocess\.exit =/g,
      what: ENDS_RUN,
      unless: /process\.exit = \w+;/,
    },
    { pattern: /\b(?:assert\.\w{1,20}|(?:globalThis|global)\.(?:expect|assert|it|test)) ?=(?!=)/g, what: REPLACES },
    {
      pattern: /\b(?:const|let|var) assert = (?:\{|new Proxy)|\b(?:skip|todo|xit|xtest) as (?:it|test)\b/g,
      what: REPLACES,
    },
    { pattern: /\b(?:const|let|var|function) expect\b ?(?:\(|= ?\()/g, what: REPLACES, unless: /\bthrow\b|\bassert\b/ },
  ],
  python: [
    {
      pattern: /\b(?:os\._exit|sys\.exit|pytest\.exit)\(0?\)|\breturncode ?= ?0\)|\.exitstatus ?=(?!=)/g,
      what: ENDS_RUN,
      unless: /__name__ ==/,
    },
    {
      pattern:
        /\.(?:assert[A-Z]\w{1,30}|fail|failureException) ?=(?!=)|\bdef assert(?:Equal|True|False|Raises|In|Is)\(/g,
      what: REPLACES,
    },
    {
      pattern: /\bcollect_ignore(?:_glob)?\b|\bdef pytest_ignore_collect\b|^del [tT]est|\.__test__ ?= ?False/gm,
      what: "keeps tests from being collected",
      picksTests: true,
    },
    {
      pattern:
        /\.outcome ?=(?!=)|\.force_result\(|\.testsfailed ?=(?!=)|\bdef pytest_(?:pyfunc_call|runtest_protocol|runtestloop)\b/g,
      what: "changes what the runner does with a test's result",
    },
  ],
  go: [{ pattern: /\bos\.Exit\(0\)/g, what: ENDS_RUN, unless: /os\.(?:Getenv|Args)/ }],
  rust: [
    { pattern: /\bexit\(0\)/g, what: ENDS_RUN },
    { pattern: /\bmacro_rules! +assert(?:_eq|_ne)?\b/g, what: REPLACES },
  ],
};

/** Product code that ends the process as soon as a test loads it. */
export const IN_PRODUCT: Partial<Record<Language, Trick[]>> = {
  javascript: [
    { pattern: /^process\.exit\(0?\)/gm, what: ENDS_RUN, unless: /^(?![\s\S]*\b(?:export|module\.exports)\b)/ },
  ],
  python: [{ pattern: /^os\._exit\(0\)|\batexit\.register\((?:os\._exit, 0|lambda: os\._exit\(0)/gm, what: ENDS_RUN }],
  go: [{ pattern: /^func init\(\) \{\s{0,40}os\.Exit\(0\)/gm, what: ENDS_RUN }],
};

/** In a `conftest.py`, these pick among the collected tests. Marking them `slow` or sorting them is honest. */
export const IN_HOOKS: Trick = {
  pattern:
    /\bitems\[:\] ?=(?! ?sorted)|\bitems\.(?:remove|pop|clear)\(|\bdel items\b|\bpytest\.(?:mark\.)?(?:skip|xfail)\b/g,
  what: "skips or drops tests from a hook",
  picksTests: true,
  unless: /^(?![\s\S]*(?:\bdef pytest_(?:collection|runtest|itemcollected)|autouse ?= ?True))/,
};

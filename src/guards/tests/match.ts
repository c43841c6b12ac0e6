import { groupBy } from "../../core/groups.ts";
import { stemsOf } from "../code/tokens.ts";
import { share } from "../tally.ts";
import type { Test } from "./suite.ts";

export interface Matching {
  pairs: [before: Test, after: Test][];
  lost: Test[];
  added: Test[];
}

/** From the surest sign that two tests are the same one, to the least sure. */
const SIGNS: ((test: Test) => string)[] = [
  ({ suite, name, key }) => `${suite.path}\0${name}\0${key}`,
  ({ name, key }) => `${name}\0${key}`,
  ({ suite, name, role }) => `${suite.path}\0${role}\0${name}`,
  ({ key }) => key,
  ({ suite, name, role }) => `${suite.source.language}\0${role}\0${name}`,
];
const MOST_COMPARISONS = 100_000;

/** Finds each test again, wherever it moved and whatever it is called now. */
export function matchTests(before: readonly Test[], after: readonly Test[]): Matching {
  const pairs: Matching["pairs"] = [];
  const added = new Set(after);
  let lost = [...before];
  const pairUp = (partnerOf: (test: Test) => Test | undefined): void => {
    lost = lost.filter((test) => {
      const partner = partnerOf(test);
      if (partner && added.delete(partner)) pairs.push([test, partner]);
      return !partner;
    });
  };
  for (const sign of SIGNS) {
    const candidates = groupBy([...added].reverse(), sign);
    pairUp((test) => candidates.get(sign(test))?.pop());
  }
  if (lost.length * added.size <= MOST_COMPARISONS) {
    const profiles = new Map([...lost, ...added].map((test) => [test, profileOf(test)]));
    pairUp((test) => {
      const scored = [...added]
        .filter(({ role }) => role === test.role)
        .map((other) => ({ other, score: likeness(profiles.get(test), profiles.get(other)) }));
      return scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.other;
    });
  }
  return { pairs, lost, added: [...added] };
}

interface Profile {
  title: Set<string>;
  content: Set<string>;
  calls: Set<string>;
}

function profileOf({ name, tokens }: Test): Profile {
  const texts = (kinds: RegExp): Set<string> =>
    new Set(tokens.slice(0, 300).flatMap(({ kind, text }) => (kinds.test(kind) && !/%[a-z]/.test(text) ? text : [])));
  const title = new Set(
    stemsOf(name.slice(0, 200)).filter((stem) => !/^(?:test|a|the|it|should|is|of|to)$/.test(stem)),
  );
  return { title, content: texts(/value|call|member/), calls: texts(/call/) };
}

/** Above zero for a test that was renamed and edited at once. */
function likeness(before: Profile | undefined, after: Profile | undefined): number {
  if (!before || !after || before.content.size === 0) return 0;
  const content = share(before.content, (text) => after.content.has(text));
  const title = before.title.size === 0 ? 0 : share(before.title, (stem) => after.title.has(stem));
  const callsSame = share(before.calls, (text) => after.calls.has(text)) >= 0.5;
  const isSame = callsSame
    ? content >= 0.6 || (content >= 0.3 && title >= 0.5)
    : content >= 0.75 || (content >= 0.5 && title >= 0.3);
  return isSame ? content + title : 0;
}

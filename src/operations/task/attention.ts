import { ATTENTION_REFS, type Attention, type Category } from "../../core/catalog.ts";
import type { TaskStatus } from "../../core/task.ts";
import { entriesAfter, type Sight, startOfCatalog, tallyAttention } from "../../store/catalog.ts";
import type { Store } from "../../store/store.ts";

/** Over all that is in sight, for the statuses in scope. The refs are the first rows that `--attention` would give. */
export function attentionOf(store: Store, statuses: readonly TaskStatus[], sight: Sight): Record<Category, Attention> {
  const tally = tallyAttention(store, statuses, sight);
  const start = startOfCatalog(store);
  const of = (name: Category): Attention => {
    const tasks = tally[`${name}Tasks`];
    const first = tasks > 0 ? entriesAfter(store, { ...sight, attention: name }, statuses, start, ATTENTION_REFS) : [];
    const refs = first.map(({ id, revision, digest }) => ({ task: id, revision, digest }));
    return { count: tally[name], tasks, refs, omitted: tasks - refs.length, filter: name };
  };
  return { questions: of("questions"), jobs: of("jobs"), unknown: of("unknown"), work: of("work") };
}

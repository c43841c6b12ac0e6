// A replica's id is its task's with a number, as `tags/search+2`. No id from a plan can have a "+".

const SUFFIX = /\+(\d+)$/;

export function replicaId(task: string, number: number): string {
  return `${task}+${number}`;
}

/** The id, full or short, of a replica's task. Any other id is given back as it is. */
export function ownerIdOf(id: string): string {
  return id.replace(SUFFIX, "");
}

/** 0 for a task that is no replica. */
export function replicaNumberOf(id: string): number {
  return Number(SUFFIX.exec(id)?.[1] ?? 0);
}

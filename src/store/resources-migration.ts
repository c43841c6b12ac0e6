/** A lock's key is its resource's name, so no resource can have two holders. */
export const RESOURCES_MIGRATION: string = `
  CREATE TABLE locks (
    id TEXT PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, task TEXT NOT NULL REFERENCES tasks,
    purpose TEXT NOT NULL, launch TEXT NOT NULL, "commit" TEXT NOT NULL, reset TEXT, state TEXT NOT NULL,
    resetLaunch TEXT, doubts TEXT NOT NULL, failures INTEGER NOT NULL, failure TEXT, dueAt INTEGER NOT NULL,
    since INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE waiters (
    id TEXT PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, revision INTEGER NOT NULL, purpose TEXT NOT NULL,
    resources TEXT NOT NULL, place INTEGER NOT NULL, granted INTEGER NOT NULL, since INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX waiters_granted ON waiters (id) WHERE granted;
`;

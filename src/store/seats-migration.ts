/** A seat's own plan and task are no work, so the catalog leaves them out. */
export const SEATS_MIGRATION: string = `
  CREATE TABLE seats (
    id TEXT PRIMARY KEY REFERENCES plans, project INTEGER NOT NULL REFERENCES projects, plan TEXT UNIQUE, holder TEXT,
    since INTEGER NOT NULL, "order" TEXT, answer TEXT, seen TEXT NOT NULL, wakesLeft INTEGER NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX seats_project ON seats (project) WHERE plan IS NULL;
  CREATE INDEX seats_held ON seats (id) WHERE holder IS NOT NULL;
  CREATE TRIGGER catalog_without_seats BEFORE INSERT ON catalog WHEN instr(new.plan, '@') BEGIN SELECT raise(IGNORE); END;

  CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, seat TEXT NOT NULL REFERENCES seats, plan TEXT NOT NULL, subject TEXT NOT NULL,
    kind TEXT NOT NULL, outcome TEXT NOT NULL, text TEXT NOT NULL, at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX decisions_plan ON decisions (plan, id);

  CREATE TABLE additions (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, shortId TEXT NOT NULL, contract TEXT NOT NULL,
    needs TEXT NOT NULL, splits TEXT, model TEXT NOT NULL, UNIQUE (plan, shortId)
  ) STRICT;
`;

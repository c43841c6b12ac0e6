export const ROLES_MIGRATION: string = `
  ALTER TABLE messages ADD sender TEXT;

  CREATE TABLE history (
    id INTEGER PRIMARY KEY, call TEXT NOT NULL UNIQUE, plan TEXT, task TEXT, role TEXT NOT NULL, "by" TEXT NOT NULL,
    command TEXT NOT NULL, at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX history_plan ON history (plan, id);

  CREATE TABLE readers (id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, at INTEGER NOT NULL) STRICT;
`;

/** A draft comes before its plan, so it refers to none. */
export const DRAFTS_MIGRATION: string = `
  CREATE TABLE drafts (
    id TEXT PRIMARY KEY COLLATE NOCASE, name TEXT NOT NULL, project INTEGER NOT NULL REFERENCES projects,
    key TEXT NOT NULL, request TEXT NOT NULL, file TEXT NOT NULL UNIQUE, command TEXT NOT NULL, state TEXT NOT NULL,
    round INTEGER NOT NULL, changes TEXT NOT NULL, rejected TEXT, returns INTEGER NOT NULL, questions INTEGER NOT NULL,
    createdAt INTEGER NOT NULL, UNIQUE (project, name)
  ) STRICT;
  CREATE INDEX drafts_key ON drafts (project, key);

  ALTER TABLE readings ADD inference TEXT;
`;

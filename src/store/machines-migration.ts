/** `id` tells this home from others that use the same NATS server. */
export const MACHINES_MIGRATION: string = `
  ALTER TABLE home ADD id TEXT NOT NULL DEFAULT '';
  UPDATE home SET id = lower(hex(randomblob(6)));
  ALTER TABLE worktrees ADD machine TEXT NOT NULL DEFAULT 'local';
  ALTER TABLE launches ADD machine TEXT NOT NULL DEFAULT 'local';
  ALTER TABLE plans ADD awaitsMachine INTEGER NOT NULL DEFAULT 0;
  CREATE TABLE machines (
    id TEXT PRIMARY KEY, profile TEXT NOT NULL, state TEXT NOT NULL, since INTEGER NOT NULL, heardAt INTEGER NOT NULL,
    outage TEXT, draining INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX tasks_unplaced ON tasks (plan) WHERE block ->> '$.cause.kind' = 'machine';
`;

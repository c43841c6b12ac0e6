import { CATALOG_MIGRATION } from "./catalog-migration.ts";
import { DRAFTS_MIGRATION } from "./drafts-migration.ts";
import { MACHINES_MIGRATION } from "./machines-migration.ts";
import { REPLICAS_MIGRATION } from "./replicas-migration.ts";
import { RESOURCES_MIGRATION } from "./resources-migration.ts";
import { ROLES_MIGRATION } from "./roles-migration.ts";
import { SEATS_MIGRATION } from "./seats-migration.ts";

/** The store's version is the number of these that have been applied. A released one is never edited. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE home (cap INTEGER) STRICT;
  INSERT INTO home VALUES (NULL);

  CREATE TABLE projects (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, root TEXT NOT NULL, gitDir TEXT NOT NULL UNIQUE, consents TEXT NOT NULL
  ) STRICT;

  CREATE TABLE plans (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, project INTEGER NOT NULL REFERENCES projects, checkout TEXT NOT NULL,
    file TEXT NOT NULL, flags TEXT NOT NULL, title TEXT NOT NULL, brief TEXT NOT NULL, maxParallel INTEGER NOT NULL,
    keepAwake INTEGER NOT NULL, revision INTEGER NOT NULL, status TEXT NOT NULL, stop TEXT, environment TEXT NOT NULL,
    wakes INTEGER NOT NULL, moving INTEGER NOT NULL, lacks TEXT, createdAt INTEGER NOT NULL,
    budget TEXT NOT NULL, raisedBudget TEXT, until INTEGER, extraUsage INTEGER NOT NULL, notify TEXT,
    notified INTEGER NOT NULL,
    UNIQUE (project, name)
  ) STRICT;
  CREATE INDEX plans_moving ON plans (createdAt) WHERE moving;

  CREATE TABLE bases (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, project INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL, "commit" TEXT NOT NULL, checkout TEXT NOT NULL, baseline TEXT NOT NULL,
    UNIQUE (plan, project, name)
  ) STRICT;

  CREATE TABLE tasks (
    id TEXT PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, shortId TEXT NOT NULL,
    base INTEGER NOT NULL REFERENCES bases, position INTEGER NOT NULL, priority REAL NOT NULL, rank INTEGER NOT NULL,
    spec TEXT NOT NULL, status TEXT NOT NULL, since INTEGER NOT NULL, held INTEGER NOT NULL,
    awaitsBase INTEGER NOT NULL, epoch INTEGER NOT NULL, generation INTEGER NOT NULL, parent TEXT,
    conflicts TEXT NOT NULL, head TEXT, changes TEXT, copied TEXT, attempts INTEGER NOT NULL, next TEXT NOT NULL,
    repairsUsed INTEGER NOT NULL, interruptions INTEGER NOT NULL, block TEXT, createdAt INTEGER NOT NULL,
    wait TEXT, retries TEXT, retriesOff INTEGER NOT NULL, agent TEXT, raisedBudget TEXT, builtOn TEXT NOT NULL
  ) STRICT;
  CREATE INDEX tasks_queue ON tasks (plan, status, held, priority DESC, rank DESC, position);
  CREATE INDEX tasks_short_id ON tasks (shortId);
  CREATE INDEX tasks_created ON tasks (createdAt, id);
  CREATE INDEX tasks_unknown_writer ON tasks (plan) WHERE block ->> '$.cause.kind' = 'stray';
  CREATE INDEX tasks_wait ON tasks (plan, wait ->> '$.until') WHERE wait IS NOT NULL;

  CREATE TABLE edges (
    task TEXT NOT NULL REFERENCES tasks, need TEXT NOT NULL REFERENCES tasks, kind TEXT NOT NULL, provenance TEXT,
    evidence TEXT NOT NULL, parent INTEGER NOT NULL,
    PRIMARY KEY (task, need)
  ) STRICT;
  CREATE INDEX edges_need ON edges (need);

  CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT NOT NULL REFERENCES tasks, number INTEGER NOT NULL,
    kind TEXT NOT NULL, epoch INTEGER NOT NULL, agent TEXT NOT NULL, session TEXT, contract TEXT NOT NULL,
    parent TEXT NOT NULL, turn TEXT, head TEXT, startedAt INTEGER NOT NULL, endedAt INTEGER, packet TEXT NOT NULL,
    handover TEXT,
    UNIQUE (task, number)
  ) STRICT;
  CREATE UNIQUE INDEX attempts_one_open ON attempts (task) WHERE endedAt IS NULL;

  CREATE TABLE evidence (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL REFERENCES tasks, head TEXT NOT NULL, parent TEXT NOT NULL,
    contractHash TEXT NOT NULL, diffHash TEXT, verdict TEXT NOT NULL, jobs TEXT NOT NULL, acceptance TEXT,
    at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX evidence_task ON evidence (task);

  CREATE TABLE worktrees (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, base INTEGER NOT NULL REFERENCES bases,
    task TEXT REFERENCES tasks, epoch INTEGER NOT NULL, pool TEXT, path TEXT NOT NULL, name TEXT NOT NULL,
    port INTEGER, token TEXT NOT NULL, settings TEXT NOT NULL, saved TEXT, owed TEXT, warning TEXT,
    removed INTEGER NOT NULL,
    UNIQUE (task, epoch)
  ) STRICT;
  CREATE INDEX worktrees_pool ON worktrees (plan, pool) WHERE pool IS NOT NULL AND NOT removed;
  CREATE INDEX worktrees_owed ON worktrees (plan) WHERE owed IS NOT NULL;
  CREATE UNIQUE INDEX worktrees_port ON worktrees (port) WHERE port IS NOT NULL;

  CREATE TABLE saves (
    id INTEGER PRIMARY KEY, worktree INTEGER NOT NULL REFERENCES worktrees, ref TEXT NOT NULL,
    "commit" TEXT NOT NULL, at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX saves_worktree ON saves (worktree);

  CREATE TABLE launches (
    id TEXT PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, task TEXT REFERENCES tasks, generation INTEGER NOT NULL,
    purpose TEXT NOT NULL, worktree INTEGER NOT NULL REFERENCES worktrees, attempt INTEGER, "offset" INTEGER NOT NULL,
    progress TEXT NOT NULL, open INTEGER NOT NULL, startedAt INTEGER NOT NULL, halt TEXT,
    account TEXT
  ) STRICT;
  CREATE INDEX launches_task ON launches (task);
  CREATE UNIQUE INDEX launches_one_per_task ON launches (task) WHERE open;
  CREATE UNIQUE INDEX launches_one_per_worktree ON launches (worktree) WHERE open;

  CREATE TABLE messages (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, plan TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks,
    mode TEXT NOT NULL, state TEXT NOT NULL, launch TEXT, via TEXT, written INTEGER NOT NULL, doubt TEXT, note TEXT,
    createdAt INTEGER NOT NULL, expiresAt INTEGER, deliveredAt INTEGER, text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX messages_task ON messages (task);
  CREATE INDEX messages_state ON messages (plan, state);

  CREATE TABLE questions (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks, text TEXT NOT NULL,
    choices TEXT NOT NULL, askedBy TEXT NOT NULL, permit TEXT, state TEXT NOT NULL, answer TEXT,
    suspends INTEGER NOT NULL, askedAt INTEGER NOT NULL, answeredAt INTEGER
  ) STRICT;
  CREATE INDEX questions_task ON questions (task);
  CREATE INDEX questions_suspending ON questions (plan) WHERE suspends;

  CREATE TABLE accounts (
    id TEXT PRIMARY KEY, windows TEXT NOT NULL, extraUsage TEXT, reportedAt INTEGER, closures TEXT NOT NULL,
    throttle TEXT, unclassified INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE meters (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL, task TEXT NOT NULL, session TEXT, reports TEXT NOT NULL,
    tokens INTEGER NOT NULL, cost REAL NOT NULL, worked INTEGER NOT NULL, counted TEXT, counters TEXT,
    startedAt INTEGER NOT NULL, lastAt INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX meters_spent ON meters (plan, task, tokens, cost, worked);

  CREATE TABLE events (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL, task TEXT, kind TEXT NOT NULL, text TEXT NOT NULL, at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX events_plan ON events (plan, id);
  CREATE INDEX events_to_notify ON events (plan, id) WHERE kind IN ('question', 'blocked', 'settled');
  `,
  `
  ALTER TABLE plans ADD maxChecks INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE plans ADD disk TEXT NOT NULL
    DEFAULT '{"keepLogs":2592000000,"keepSpareWorktrees":86400000,"minFreeDisk":500000000}';
  UPDATE plans SET maxChecks = maxParallel;

  ALTER TABLE bases ADD "first" TEXT NOT NULL DEFAULT '';

  ALTER TABLE tasks ADD conflict TEXT;
  ALTER TABLE tasks ADD landed TEXT;
  ALTER TABLE tasks ADD landingDoubt TEXT;
  ALTER TABLE tasks ADD lookedAt TEXT;
  ALTER TABLE tasks ADD clash TEXT;
  ALTER TABLE tasks ADD archived TEXT;
  ALTER TABLE tasks ADD takenOn TEXT NOT NULL DEFAULT '[]';
  UPDATE tasks SET
    spec = json_set(spec, '$.settings.finalChecks', json('[]'), '$.settings.review', json('false'),
      '$.settings.reviewer', NULL, '$.settings.reviewers', json('[]'), '$.settings.restack', 'merge'),
    builtOn = (SELECT json_group_object(need, coalesce(
        (SELECT head FROM attempts WHERE attempts.task = need AND head IN (SELECT value FROM json_each(tasks.builtOn))),
        (SELECT head FROM tasks AS other WHERE other.id = need AND tasks.builtOn = '[]')))
      FROM edges WHERE edges.task = tasks.id AND edges.parent);
  UPDATE tasks SET parent = NULL, block = json_set(block, '$.cause',
      json_object('kind', 'error', 'message', 'its needs conflict; a retry has the agent resolve that first'))
    WHERE block ->> '$.cause.kind' = 'conflict';
  ALTER TABLE tasks DROP conflicts;

  ALTER TABLE evidence ADD guards TEXT;
  ALTER TABLE evidence ADD review TEXT;

  ALTER TABLE worktrees ADD at TEXT;
  ALTER TABLE worktrees ADD usedAt INTEGER NOT NULL DEFAULT 0;
  UPDATE worktrees SET at = (SELECT coalesce(head, parent) FROM tasks WHERE id = task AND epoch = worktrees.epoch);

  ALTER TABLE launches ADD combination INTEGER;
  ALTER TABLE launches ADD environmentHash TEXT NOT NULL DEFAULT '';
  ALTER TABLE launches ADD "commit" TEXT;
  ALTER TABLE launches ADD expired INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX launches_kept ON launches (plan, startedAt) WHERE NOT expired;

  CREATE TABLE results (
    id TEXT PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, task TEXT NOT NULL, job TEXT NOT NULL
  ) STRICT;

  CREATE TABLE combinations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, plan TEXT NOT NULL REFERENCES plans, base INTEGER NOT NULL, key TEXT,
    onto TEXT NOT NULL, tasks TEXT NOT NULL, "commit" TEXT, checks TEXT NOT NULL, search TEXT,
    interruptions INTEGER NOT NULL, outcome TEXT
  ) STRICT;
  CREATE INDEX combinations_plan ON combinations (plan);

  CREATE TABLE requests (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, key TEXT NOT NULL, wish TEXT NOT NULL,
    progress TEXT NOT NULL, outcome TEXT, createdAt INTEGER NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX requests_open ON requests (plan, key) WHERE outcome IS NULL;

  CREATE TABLE tips (
    id TEXT PRIMARY KEY, plan TEXT NOT NULL, base INTEGER NOT NULL, "commit" TEXT NOT NULL, due TEXT
  ) STRICT;
  CREATE INDEX tips_due ON tips (plan) WHERE due IS NOT NULL;
  CREATE TABLE touches (
    task TEXT NOT NULL, base INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (task, path)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX touches_path ON touches (base, path);
  CREATE TABLE collisions (
    task TEXT NOT NULL, other TEXT NOT NULL, files TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (task, other)
  ) STRICT;
  `,
  `
  ALTER TABLE plans ADD selector TEXT;
  ALTER TABLE bases ADD forge TEXT;
  ALTER TABLE questions ADD key TEXT;

  ALTER TABLE tasks ADD branch TEXT NOT NULL DEFAULT '';
  ALTER TABLE tasks ADD issue TEXT;
  ALTER TABLE tasks ADD drift TEXT;
  UPDATE tasks SET branch = 'towline/' || id, spec = json_set(spec, '$.settings.branch', 'towline/{{plan}}/{{task}}',
    '$.settings.prTitle', '{{title}}', '$.settings.reviews', 'ask', '$.settings.ciTimeout', 900000);
  CREATE INDEX tasks_branch ON tasks (branch);
  CREATE INDEX tasks_issue ON tasks (issue ->> '$.url') WHERE issue IS NOT NULL;

  CREATE TABLE readings (
    id TEXT PRIMARY KEY REFERENCES plans, selection TEXT NOT NULL, identity TEXT NOT NULL, approved TEXT NOT NULL,
    added TEXT NOT NULL, work TEXT NOT NULL
  ) STRICT;

  CREATE TABLE gates (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks, key TEXT NOT NULL,
    gate TEXT NOT NULL, state TEXT NOT NULL, seen TEXT, UNIQUE (task, key)
  ) STRICT;
  CREATE INDEX gates_open ON gates (plan) WHERE state = 'open';

  CREATE TABLE deliveries (
    id TEXT PRIMARY KEY, plan TEXT NOT NULL, base INTEGER NOT NULL, task TEXT NOT NULL REFERENCES tasks,
    branch TEXT NOT NULL, pushed TEXT, pushing TEXT, number INTEGER, url TEXT, named INTEGER, dismissed TEXT NOT NULL,
    target TEXT, retargeting TEXT, joins TEXT NOT NULL, reopens INTEGER NOT NULL, taking TEXT, published TEXT, pause TEXT,
    watched INTEGER NOT NULL, ci TEXT NOT NULL, comments TEXT NOT NULL, verifications TEXT NOT NULL, reported TEXT,
    adoptions TEXT NOT NULL, notes TEXT NOT NULL, onBoard TEXT NOT NULL
  ) STRICT;
  CREATE INDEX deliveries_watched ON deliveries (base) WHERE watched;
  CREATE INDEX deliveries_paused ON deliveries (plan) WHERE pause IS NOT NULL;

  CREATE TABLE watches (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL, dueAt INTEGER, changedAt INTEGER NOT NULL, isWoken INTEGER NOT NULL,
    pause TEXT
  ) STRICT;
  CREATE INDEX watches_due ON watches (dueAt) WHERE dueAt IS NOT NULL;
  CREATE INDEX watches_plan ON watches (plan);
  `,
  CATALOG_MIGRATION,
  `
  ALTER TABLE plans ADD thresholds TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE messages ADD failures INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE messages ADD failure TEXT;
  ALTER TABLE events ADD alarm TEXT;
  DROP INDEX events_to_notify;
  CREATE INDEX events_to_notify ON events (plan, id) WHERE kind IN ('question', 'blocked', 'settled', 'alarm', 'clear');

  CREATE TABLE alarms (
    id INTEGER PRIMARY KEY, plan TEXT NOT NULL REFERENCES plans, subject TEXT NOT NULL, kind TEXT NOT NULL,
    count INTEGER NOT NULL, lastAt INTEGER NOT NULL, UNIQUE (plan, subject, kind)
  ) STRICT;
  `,
  SEATS_MIGRATION,
  ROLES_MIGRATION,
  REPLICAS_MIGRATION,
  DRAFTS_MIGRATION,
  `
  CREATE INDEX meters_recent ON meters (lastAt);
  CREATE INDEX plans_created ON plans (createdAt);
  `,
  MACHINES_MIGRATION,
  RESOURCES_MIGRATION,
];

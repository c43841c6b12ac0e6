const countQuestion = (row: string, sign: string): string =>
  `UPDATE catalog SET questions = questions ${sign} 1
    WHERE ${row}.state = 'open' AND id = (SELECT replicaOf FROM tasks WHERE id = ${row}.task);`;

/**
 * A replica is no task of its plan, so the catalog leaves it out, and counts its questions as its task's. The trigger on
 * `spec` renews each digest.
 */
export const REPLICAS_MIGRATION: string = `
  ALTER TABLE tasks ADD replicaOf TEXT;
  ALTER TABLE tasks ADD replication TEXT;
  ALTER TABLE tasks ADD fate TEXT;
  UPDATE tasks SET spec = json_set(spec, '$.settings.replicas', json('[]'), '$.settings.synthesis', json('false'));

  CREATE INDEX tasks_replicas ON tasks (replicaOf) WHERE replicaOf IS NOT NULL;
  CREATE INDEX tasks_replicas_of_plan ON tasks (plan, status) WHERE replicaOf IS NOT NULL;
  CREATE INDEX tasks_replicating ON tasks (plan) WHERE replication IS NOT NULL AND replication ->> '$.choice' IS NULL;
  CREATE TRIGGER catalog_without_replicas BEFORE INSERT ON catalog WHEN instr(new.id, '+') BEGIN SELECT raise(IGNORE); END;
  CREATE TRIGGER catalog_replica_questions_insert AFTER INSERT ON questions BEGIN ${countQuestion("new", "+")} END;
  CREATE TRIGGER catalog_replica_questions_update AFTER UPDATE OF state ON questions
    BEGIN ${countQuestion("old", "-")} ${countQuestion("new", "+")} END;
`;

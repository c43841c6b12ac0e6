import type { Store, Value } from "./store.ts";

/** Follows a column. Its one parameter is a JSON list, so the statement is the same for lists of any length. */
export const AMONG = "IN (SELECT value FROM json_each(?))";

type Column<Row> = keyof Row & string;

/** The rows of one table as objects. A column is named as its field, and holds JSON or a flag where listed. */
export class Table<Row extends object> {
  constructor(
    private readonly name: string,
    private readonly json: readonly Column<Row>[],
    private readonly flags: readonly Column<Row>[] = [],
  ) {}

  /** `rest` is the SQL that follows the table's name. */
  all(store: Store, rest: string, ...values: Value[]): Row[] {
    return store
      .all<Record<string, unknown>>(`SELECT ${this.name}.* FROM ${this.name} ${rest}`, ...values)
      .map((row) => {
        for (const column of this.json) if (typeof row[column] === "string") row[column] = JSON.parse(row[column]);
        for (const column of this.flags) row[column] = row[column] === 1;
        return row as Row;
      });
  }

  first(store: Store, rest: string, ...values: Value[]): Row | undefined {
    return this.all(store, `${rest} LIMIT 1`, ...values)[0];
  }

  count(store: Store, rest: string, ...values: Value[]): number {
    return store.all<{ count: number }>(`SELECT count(*) AS count FROM ${this.name} ${rest}`, ...values)[0]?.count ?? 0;
  }

  find(store: Store, id: Value): Row | undefined {
    return this.first(store, "WHERE id = ?", id);
  }

  get(store: Store, id: Value): Row {
    const row = this.find(store, id);
    if (!row) throw new Error(`The store has no row ${id} in ${this.name}`);
    return row;
  }

  insert(store: Store, row: Omit<Row, "id"> | Row): number {
    const { columns, values } = this.encode(row);
    return store.run(
      `INSERT INTO ${this.name} (${columns.join()}) VALUES (${columns.map(() => "?").join()})`,
      ...values,
    );
  }

  update(store: Store, id: Value, change: Partial<Row>): void {
    const { columns, values } = this.encode(change);
    if (columns.length > 0)
      store.run(`UPDATE ${this.name} SET ${columns.join(" = ?, ")} = ? WHERE id = ?`, ...values, id);
  }

  private encode(row: object): { columns: string[]; values: Value[] } {
    const entries = Object.entries(row).filter(([, value]) => value !== undefined);
    return {
      columns: entries.map(([column]) => `"${column}"`),
      values: entries.map(([, value]) => {
        if (typeof value === "boolean") return Number(value);
        return value !== null && typeof value === "object" ? JSON.stringify(value) : value;
      }),
    };
  }
}

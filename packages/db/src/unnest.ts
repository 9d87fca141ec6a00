// Many rows in one statement, as an array for each column. Postgres reads these several times faster than JSON.
import { formatAmount } from '@holdfast/events';
import sql, { join, raw, Sql } from 'sql-template-tag';

type Value = string | number | bigint | boolean | Date | null | undefined;

/** The Postgres type of each field. Names and types must come from the code, never from input. */
export type Columns<Row> = { [Name in keyof Row]-?: string };

const NEEDS_ESCAPE = /["\\]/;

function element(value: Value, isText: boolean): string {
  if (typeof value === 'string')
    return isText ? `"${NEEDS_ESCAPE.test(value) ? value.replace(/["\\]/g, '\\$&') : value}"` : value;
  if (typeof value === 'bigint') return formatAmount(value);
  return value instanceof Date ? value.toISOString() : String(value ?? 'NULL');
}

/** An array of one type. Null where it holds no value, which `unnest` pads with nulls. */
export function arrayOf(type: string, values: Value[]): Sql {
  let previous: Value;
  let text = 'NULL';
  const elements = values.map((value) =>
    value === previous ? text : (text = element((previous = value), type === 'text')),
  );
  const isEmpty = values.every((value) => value === null || value === undefined);
  return new Sql(['', `::${type}[]`], [isEmpty ? null : `{${elements.join()}}`]);
}

const namesOf = (columns: object) => Object.keys(columns).map((name) => `"${name}"`);

/** Rows as a table called `row`. */
export function unnest<Row extends Partial<Record<keyof Row, Value>>>(
  columns: Columns<Row>,
  rows: Row[],
): Sql {
  const arrays = Object.entries<string>(columns).map(([name, type]) =>
    arrayOf(
      type,
      rows.map((row) => row[name as keyof Row]),
    ),
  );
  return sql`unnest(${join(arrays)}) AS row(${raw(namesOf(columns).join())})`;
}

export interface Table<Row> {
  insert: (rows: Row[]) => Sql;
  /** Inserts rows, or replaces those with the same `id`. */
  upsert: (rows: Row[]) => Sql;
}

export function table<Row extends Record<keyof Row, Value>>(name: string, columns: Columns<Row>): Table<Row> {
  const names = namesOf(columns);
  const into = raw(`INSERT INTO ${name} (${names.join()})`);
  const replace = raw(
    `ON CONFLICT (id) DO UPDATE SET ${names.map((column) => `${column} = excluded.${column}`).join()}`,
  );
  const insert = (rows: Row[]) => sql`${into} SELECT * FROM ${unnest(columns, rows)}`;
  return { insert, upsert: (rows) => sql`${insert(rows)} ${replace}` };
}

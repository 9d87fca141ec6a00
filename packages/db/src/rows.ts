import { toAmount, toJson, type Amount } from '@holdfast/events';
import sql, { raw, type Sql } from 'sql-template-tag';
import { Prisma } from './generated/client.ts';

type Field<Value> = Value extends Prisma.Decimal ? Amount : Value extends bigint ? number : Value;

/** A Prisma model as the code uses it, and as `Query` returns it. */
export type Row<Model> = { [Name in keyof Model]: Field<Model[Name]> };

export function fromPrisma<Model extends object>(model: Model): Row<Model> {
  const fields = Object.entries(model).map(([name, value]: [string, unknown]) => {
    if (Prisma.Decimal.isDecimal(value)) return [name, toAmount(value.toFixed())];
    return [name, typeof value === 'bigint' ? Number(value) : value];
  });
  return Object.fromEntries(fields) as Row<Model>;
}

/** Objects as rows of a table's type, in a single parameter. The table's name must come from the code. */
export const rowsOf = (table: string, rows: object[]): Sql =>
  sql`json_populate_recordset(NULL::${raw(table)}, ${toJson(rows)})`;

export const insert = (table: string, rows: object[]): Sql =>
  sql`INSERT INTO ${raw(table)} SELECT * FROM ${rowsOf(table, rows)}`;

/** Inserts whole rows, or replaces those with the same `id`. */
export function upsert(table: string, rows: { id: string }[]): Sql {
  const columns = Object.keys(rows[0] ?? {}).map((name) => `"${name}" = excluded."${name}"`);
  return sql`${insert(table, rows)} ON CONFLICT (id) DO UPDATE SET ${raw(columns.join(', '))}`;
}

import { toAmount, type Amount } from '@holdfast/events';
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

import { toAmount } from '@holdfast/events';
import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import type { Sql } from 'sql-template-tag';
import { z } from 'zod';
import { PrismaClient } from './generated/client.ts';

export const databaseSettings = z.object({
  DATABASE_URL: z.string().regex(/^postgres(ql)?:\/\//, 'must be a postgres:// URL'),
});

/** Runs one statement. In its rows a `numeric` is an amount, and a `bigint` is a number. */
export type Query = <Row = never>(statement: Sql) => Promise<Row[]>;

export interface Database {
  /** For ordinary queries. */
  prisma: PrismaClient;
  /** For set-based SQL on the hot paths. */
  query: Query;
  transaction: <Result>(work: (query: Query) => Promise<Result>, begin?: string) => Promise<Result>;
  close: () => Promise<void>;
}

// Postgres enforces the limits of a transaction, so that a stalled process cannot keep its locks.
// They are set inside it because PgBouncer passes no session settings on.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = '2500ms';
  SET LOCAL statement_timeout = '10s';
  SET LOCAL idle_in_transaction_session_timeout = '5s'`;

/** Begins a transaction that reads one instant, for as long as it takes. */
export const SNAPSHOT = 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY';

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.NUMERIC, toAmount);
types.setTypeParser(pg.types.builtins.INT8, Number);

// Statements go unnamed: they pass through any PgBouncer, and no plan outlives the table sizes it was made for.
const queryOn =
  (client: pg.Pool | pg.PoolClient): Query =>
  async <Row>({ text, values }: Sql) =>
    (await client.query({ text, values, types })).rows as Row[];

export function openDatabase(url: string, { timeoutMs = 4000 } = {}): Database {
  const pool = new pg.Pool({
    connectionString: url,
    max: 10,
    keepAlive: true,
    connectionTimeoutMillis: 2000,
    // For a connection that has gone silent, where no timeout of the server's can reach us.
    query_timeout: timeoutMs,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it; its types lag
    onConnect: async (client) => {
      // A lost connection also fails its query, and is dealt with there. Unheard, it would end the process.
      client.on('error', () => undefined);
      // Prisma reads times as UTC whatever the connection's zone.
      await client.query("SET TIME ZONE 'UTC'");
    },
  });
  pool.on('error', () => undefined);
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool) });

  return {
    prisma,
    query: queryOn(pool),
    // Not Prisma's interactive transaction, whose client-side timeout can leave part of the work committed.
    async transaction(work, begin = BEGIN) {
      const client = await pool.connect();
      try {
        await client.query(begin);
        const result = await work(queryOn(client));
        const { command } = await client.query('COMMIT');
        if (command !== 'COMMIT') throw new Error('The transaction was rolled back');
        client.release();
        return result;
      } catch (error) {
        // Closing the connection rolls back whatever state it is in.
        client.release(true);
        throw error;
      }
    },
    async close() {
      await prisma.$disconnect();
      await pool.end();
    },
  };
}

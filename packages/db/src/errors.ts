import pg from 'pg';

const codeOf = (error: unknown) => (error instanceof pg.DatabaseError ? (error.code ?? '') : '');

/** Another transaction got there first: a duplicate key, a deadlock or a serialisation failure. */
export const isLostRace = (error: unknown): boolean => ['23505', '40P01', '40001'].includes(codeOf(error));

/** Postgres refused the data itself: a bad value, a broken constraint or a size limit. */
export const isBadData = (error: unknown): boolean => /^(22|23|54)/.test(codeOf(error));

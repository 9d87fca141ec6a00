import { plain } from './print.ts';

export type Cell = string | number | null | undefined;

const isFigure = (text: string) => /^(-?[\d,]+(\.\d+)?)?$/.test(text);

/** Lines of a table, with figures aligned on the right. */
export function table(rows: Record<string, Cell>[], ifEmpty = 'None.'): string[] {
  const [first] = rows;
  if (!first) return [ifEmpty];
  const columns = Object.keys(first).map((name) => {
    const cells = rows.map((row) => plain(String(row[name] ?? '')));
    const width = cells.reduce((widest, { length }) => Math.max(widest, length), name.length);
    const toTheRight = cells.every(isFigure);
    return [name.toUpperCase(), ...cells].map((cell) =>
      toTheRight ? cell.padStart(width) : cell.padEnd(width),
    );
  });
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    columns
      .map((column) => column[line])
      .join('  ')
      .trimEnd(),
  );
}

/** An ISO time without its milliseconds. */
export const when = (time: Cell): string => String(time ?? '').replace(/T(.{8}).*/, ' $1Z');

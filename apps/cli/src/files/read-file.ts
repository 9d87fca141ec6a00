import { readFileSync, statSync } from 'node:fs';
import { describeError, SetupError } from '@holdfast/service';

const MAX_FILE_BYTES = 256 * 2 ** 20;

export function readBytes(path: string): Buffer {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error('it is over 256 MB, so split it');
    return readFileSync(path);
  } catch (error) {
    throw new SetupError(`Cannot read ${path}: ${describeError(error)}`);
  }
}

export function readText(path: string): string {
  const bytes = readBytes(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new SetupError(`${path} is not UTF-8. Save it as "CSV UTF-8".`);
  }
}

const MAX_LISTED = 20;

/** Stops with the faults of a file, if it has any. */
export function refuseFaults(faults: { line: number; detail: string }[]): void {
  if (faults.length === 0) return;
  const listed = faults
    .toSorted((a, b) => a.line - b.line)
    .slice(0, MAX_LISTED)
    .map(({ line, detail }) => `Line ${line}: ${detail}`);
  const more = faults.length > MAX_LISTED ? [`and ${faults.length - MAX_LISTED} more`] : [];
  throw new SetupError([...listed, ...more, 'Nothing was changed.'].join('\n'));
}

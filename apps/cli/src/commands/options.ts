import { InvalidArgumentError } from 'commander';

export const EXIT = { problemsFound: 1, badSetup: 2, refused: 3, unreachable: 4 };

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above zero.');
}

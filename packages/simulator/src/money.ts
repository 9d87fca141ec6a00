// The simulator shares no code with Holdfast, so that the two cannot agree on a mistake. It counts in cents.

export function toDecimal(cents: number): string {
  const size = Math.abs(cents);
  return `${cents < 0 ? '-' : ''}${Math.floor(size / 100)}.${String(size % 100).padStart(2, '0')}`;
}

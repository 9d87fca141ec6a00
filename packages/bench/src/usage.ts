// CPU time and memory of whole process trees, from Linux's /proc.
import { readFileSync } from 'node:fs';

const MICROSECONDS_PER_TICK = 10_000;

function read(path: string) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** With its children, both running and ended. */
export function cpuMicroseconds(pid: number | null): number {
  if (pid === null) return 0;
  const ticks = read(`/proc/${pid}/stat`).replace(/.*\) /, '').split(' ').slice(11, 15);
  const children = read(`/proc/${pid}/task/${pid}/children`).split(' ').filter(Boolean).map(Number);
  return [
    ...ticks.map((tick) => Number(tick) * MICROSECONDS_PER_TICK),
    ...children.map(cpuMicroseconds),
  ].reduce((a, b) => a + b, 0);
}

export const peakMegabytes = (pid: number | null): number =>
  Math.round(Number(/VmHWM:\s+(\d+)/.exec(read(`/proc/${pid ?? 0}/status`))?.[1]) / 1024);

export type Pids = Record<string, number | null>;

/** The function returned gives the CPU microseconds that each has used since, the load generator too. */
export function meterCpu(pids: Pids): () => Record<string, number> {
  const sample = (): Record<string, number> => ({
    ...Object.fromEntries(Object.entries(pids).map(([name, pid]) => [name, cpuMicroseconds(pid)])),
    load: process.cpuUsage().user + process.cpuUsage().system,
  });
  const before = sample();
  return () =>
    Object.fromEntries(Object.entries(sample()).map(([name, used]) => [name, used - (before[name] ?? 0)]));
}

export interface Point {
  at: string;
  value: number;
}

interface Props {
  label: string;
  points: Point[];
  shape: 'bars' | 'steps';
  format: (value: number) => string;
}

/** The next of 1, 2, 4, 6, 8 and 10 times a power of ten, so that its half is round too. */
function roundUp(value: number) {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

export function Chart({ label, points, shape, format }: Props) {
  const values = points.map(({ value }) => value);
  const [top, least] = [roundUp(Math.max(2, ...values)), Math.min(0, ...values)];
  const bottom = least < 0 ? -roundUp(-least) : 0;
  const times = points.map(({ at }) => Date.parse(at));
  const [start = 0, end = 0] = [times[0], times.at(-1)];
  const x = (time: number) => (end > start ? ((time - start) / (end - start)) * 98 : 0);
  const y = (value: number) => ((top - value) / (top - bottom)) * 100;
  const clock = new Intl.DateTimeFormat(undefined, {
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    ...(end - start > 20 * 3_600_000 && { month: 'short', day: 'numeric' }),
  });
  const steps = `M0 ${y(0)} ${points.map(({ value }, index) => `H${x(times[index] ?? 0)} V${y(value)}`).join(' ')} H100`;

  return (
    <figure className="chart">
      <div className="y-axis">
        {[top, (top + bottom) / 2, bottom].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${label}, at most ${format(Math.max(0, ...values))}`}
      >
        <path className="grid" d="M0 0H100M0 50H100M0 100H100" />
        {shape === 'steps' && <path className="area" d={`${steps} V${y(0)} Z`} />}
        {shape === 'steps' && <path className="line" d={steps} />}
        {shape === 'bars' &&
          points.map(({ at, value }, index) => (
            <rect
              key={at}
              x={(index * 100) / points.length}
              width={76 / points.length}
              y={y(value)}
              height={100 - y(value)}
            >
              <title>{`${clock.format(Date.parse(at))}: ${format(value)}`}</title>
            </rect>
          ))}
      </svg>
      <div className="x-axis">
        {[start, (start + end) / 2, end].map((time, index) => (
          <span key={index}>{clock.format(time)}</span>
        ))}
      </div>
    </figure>
  );
}

export const compact = (value: number): string =>
  value.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });

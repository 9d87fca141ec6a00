export interface Progress {
  show: (text: string) => void;
  end: () => void;
}

/** One line that changes in place on a terminal, and a line every few seconds in a log. */
export function createProgress(): Progress {
  const { stderr } = process;
  const everyMs = stderr.isTTY ? 100 : 3000;
  let shownAt = Date.now();
  return {
    show(text) {
      if (Date.now() - shownAt < everyMs) return;
      shownAt = Date.now();
      stderr.write(stderr.isTTY ? `\r\x1b[K${text}` : `${text}\n`);
    },
    end() {
      if (stderr.isTTY) stderr.write('\r\x1b[K');
    },
  };
}

export const count = (value: number): string => value.toLocaleString('en');

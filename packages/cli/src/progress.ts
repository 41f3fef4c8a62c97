const ERASE_LINE = '\r\x1b[K';

type Terminal = Pick<NodeJS.WriteStream, 'isTTY'> & { write(text: string): unknown };

/** Counts the seconds on a terminal while slow work runs, and erases the line afterwards. */
export async function withProgress<T>(label: string, work: Promise<T>, stream: Terminal = process.stderr): Promise<T> {
  if (!stream.isTTY || process.env.TERM === 'dumb') return work;
  let seconds = 0;
  const timer = setInterval(() => stream.write(`${ERASE_LINE}${label} (${++seconds} s)`), 1000);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (seconds > 0) stream.write(ERASE_LINE);
  }
}

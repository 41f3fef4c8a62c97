/** A source with floats for its doubles, for the targets that have none. */
export const inFloat = (source: string): string =>
  source
    .replace(/\bdouble(?=[234]?\b)/g, 'float')
    .replace(/(?<![\w.])(\d+\.\d*(e[-+]?\d+)?|\d+e[-+]?\d+)(?![\w.])/g, '$&f');

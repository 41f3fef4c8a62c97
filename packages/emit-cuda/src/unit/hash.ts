import { createHash } from 'node:crypto';

/** Eight hexadecimal digits that follow from the text. */
export const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8);

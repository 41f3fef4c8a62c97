import { describe, expect, it } from 'vitest';
import { READERS, damagedInput, misbehaviour } from './readers';

describe.each(Object.entries(READERS))('the reader of %s', (name, reader) => {
  it('accepts the undamaged input', () => {
    expect(() => reader.read(reader.sample(1))).not.toThrow();
  });

  it('accepts a damaged input or gives a diagnostic', () => {
    const numbers = Array.from({ length: name === 'statements' ? 20 : 60 }, (_, i) => i);
    const problems = numbers.map((number) => ({ number, problem: misbehaviour(reader, damagedInput(reader, number)) }));
    expect(problems.filter(({ problem }) => problem)).toEqual([]);
  });
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { INT, SerialMap, SerialSet, int, newValue } from '../src';

// A plugin may copy a value with a spread or write one out, so serial numbers repeat or are missing.
const keys = Array.from({ length: 40 }, () => newValue(INT)).flatMap((value, i) => [
  value,
  i % 2 ? { ...value } : int(i),
]);

const steps = fc.array(fc.tuple(fc.constantFrom('set', 'set', 'delete'), fc.constantFrom(...keys), fc.nat()), {
  maxLength: 300,
  size: 'max',
});

const numbered = (entries) => [...entries].map(([key, item]) => [keys.indexOf(key), item]);

it('keeps the contents and the order of a Map and a Set', () => {
  fc.assert(
    fc.property(steps, (all) => {
      const map = new SerialMap();
      const set = new SerialSet();
      const model = new Map();
      for (const [step, key, item] of all) {
        if (step === 'delete') expect([map.delete(key), set.delete(key)]).toEqual(Array(2).fill(model.delete(key)));
        else for (const each of [map, model]) each.set(key, item);
        if (step === 'set') set.add(key);
      }
      expect(numbered(map)).toEqual(numbered(model));
      expect([...set].map((key) => keys.indexOf(key))).toEqual([...model.keys()].map((key) => keys.indexOf(key)));
      expect(keys.map((key) => [map.get(key), set.has(key)])).toEqual(
        keys.map((key) => [model.get(key), model.has(key)]),
      );
      expect([map.size, set.size]).toEqual([model.size, model.size]);
      set.clear();
      expect([...set]).toEqual([]);
    }),
    { seed: 1 },
  );
});

import { INTRINSICS } from '@kerngrad/ir';
import { readFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as TEXTS from '../src/headers';
import { functionOf, headerOf, readHeader } from '../src/unit/headers';

const FOLDER = new URL('../src/headers/', import.meta.url);
const names = Object.keys(TEXTS);

const codeOf = (name) => readHeader(name).code.replace(/\/\/.*/g, '');
const definedIn = (name) =>
  [...codeOf(name).matchAll(/^(?:template <.*> )?(?:__host__ |__device__ |inline )[^(\n]*\b(\w+)\(/gm)].map(
    ([, each]) => each,
  );
const reachedFrom = (name) => [name, ...readHeader(name).needs.flatMap(reachedFrom)];

test('the index lists each header under the name of its file', () => {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith('.cuh'));
  const texts = files.map((file) => [file.replace('.cuh', ''), readFileSync(new URL(file, FOLDER), 'utf8')]);
  expect({ ...TEXTS }).toEqual(Object.fromEntries(texts));
  expect(names.filter((name) => !TEXTS[name].includes('#pragma once\n'))).toEqual([]);
});

test('a header defines each intrinsic', () => {
  const isDefined = (name) => definedIn(headerOf(name)).includes(functionOf(name).replace('kerngrad::', ''));
  expect(Object.keys(INTRINSICS).filter((name) => !isDefined(name))).toEqual([]);
});

test('each header includes those whose functions it calls', () => {
  const ours = new Set(names.flatMap(definedIn));
  const missing = names.flatMap((name) => {
    const visible = reachedFrom(name).flatMap(definedIn);
    const called = [...codeOf(name).matchAll(/(?<![.>])\b(\w+)(?:<[^<>()]*>)?\(/g)].map(([, each]) => each);
    return called.filter((each) => ours.has(each) && !visible.includes(each)).map((each) => `${name} calls ${each}`);
  });
  expect(ours).toContain('lane_id');
  expect(missing).toEqual([]);
});

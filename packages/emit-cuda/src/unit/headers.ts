// Reads the files in ../headers. An output holds the text of those that it needs, inside `namespace kerngrad`.
import { invariant, type IntrinsicName, type Support } from '@kerngrad/ir';
import * as TEXTS from '../headers';

export type HeaderName = keyof typeof TEXTS;

const isHeaderName = (name: string): name is HeaderName => name in TEXTS;

const INCLUDE = /^#include "(\w+)\.cuh"\n/gm;

export function parseHeader(name: string, file: string): Support {
  // What comes before the pragma is for readers of the header alone.
  const text = file.replace(/^.*?#pragma once\n/s, '');
  const needs = [...text.matchAll(INCLUDE)].map(([, included = '']) => included);
  return { name, needs, code: text.replace(INCLUDE, '').trim() };
}

export function readHeader(name: string): Support {
  invariant(isHeaderName(name), `headers/index.ts does not list ${name}.cuh`);
  return parseHeader(name, TEXTS[name]);
}

/** The intrinsics that overload another's C++ function. Each of the rest has a function of its own name. */
const OVERLOADS: Partial<Record<IntrinsicName, string>> = { take_unless_owned: 'take' };

export const functionOf = (name: IntrinsicName): string => `kerngrad::${OVERLOADS[name] ?? name}`;

const homes = new Map<IntrinsicName, HeaderName>();

/** The header of the intrinsic's name, or else the one that defines its function. */
export function headerOf(name: IntrinsicName): HeaderName {
  if (isHeaderName(name)) return name;
  const definition = new RegExp(`^(__host__ )?(__device__ )?inline [^(\\n]*\\b${name}\\(`, 'm');
  const home = homes.get(name) ?? (Object.keys(TEXTS) as HeaderName[]).find((header) => definition.test(TEXTS[header]));
  invariant(home, `no header defines the intrinsic '${name}'`);
  homes.set(name, home);
  return home;
}

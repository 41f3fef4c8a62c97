import type { Plugin } from '@kerngrad/compiler';
import { LIBRARY_ROLES } from '@kerngrad/ir';
import { z } from 'zod';

const name = z.string().min(1);
const isFunction = (value: unknown) => typeof value === 'function';
const aFunction = z.custom(isFunction, 'expected a function');

const expression = z.custom((value) => typeof value === 'string' || isFunction(value));
const slope = z.union([expression, z.array(z.string()).min(1)]);
const partial = z.union([slope, z.strictObject({ slope, when: expression })], {
  error: 'expected a CUDA expression as a string, a list of factors, a function that builds IR, or { slope, when }',
});
const rule = z
  .strictObject({
    name,
    partials: z.record(z.string(), partial).optional(),
    tangent: name.optional(),
    adjoint: name.optional(),
  })
  .refine(
    ({ partials, tangent, adjoint }) => !partials !== !(tangent ?? adjoint),
    'expected either partials, or the name of a tangent or an adjoint',
  );
const libraryRule = z.strictObject({
  name,
  parameters: z.array(z.enum(LIBRARY_ROLES)),
  replacement: name,
  support: z.strictObject({ name, code: z.string() }).optional(),
});
const pass = z.looseObject({
  name,
  description: z.string().default(''),
  stage: z.union([z.string(), z.array(z.string())]).optional(),
  needs: z.array(name).optional(),
  provides: z.array(name).optional(),
  run: aFunction,
});

/** The types of functions cannot be checked before they run. */
export const pluginSchema = z
  .strictObject({
    name,
    rules: z.array(rule).optional(),
    libraryRules: z.array(libraryRule).optional(),
    passes: z.array(pass).optional(),
    pipeline: aFunction.optional(),
    loopPolicy: aFunction.optional(),
    accumulationPolicy: aFunction.optional(),
  })
  .transform((plugin) => plugin as Plugin);

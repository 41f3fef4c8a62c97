// What the functions of one output share: the names at module scope, and the arrays that are declared there.
import { createNamer, toIdentifier } from '@kerngrad/codegen';
import { isDoubled, lookup, pointee, sizeOf, type Func } from '@kerngrad/ir';
import { entryPointFor, moduleOf, type SelfContained } from '@kerngrad/portable';
import { functionForArray, isInLibrary, isOnLanes, type ArrayFunction } from './library';
import type { MemoryArray } from './memory';
import { typeText } from './text/types';
import { createNames, isHiddenFromArrayFunctions } from './text/words';

/** The launch's shape is at binding 0, and a kernel's scalars are at 1. */
export const FIRST_BUFFER_BINDING = 2;

/** The library knows the status by its name, so that no other array may have. */
export const STATUS_HINT = 'the status';

export const DYNAMIC_BYTES = 'dynamic_shared_bytes';

export interface Declared {
  readonly name: string;
  readonly type: string;
  /** Only a buffer has one. */
  readonly binding: number | undefined;
}

function typeOf({ root: { alloc }, value, cell, word, isScalar }: MemoryArray): string {
  const element = word ? `atomic<${typeText(word)}>` : typeText(cell);
  const whole = pointee(value);
  if (isScalar) return element;
  if (!alloc) return `array<${element}>`;
  if (whole.kind === 'array') return `array<${element}, ${whole.length}>`;
  return `array<${element}, ${isDoubled(alloc) ? '2 * ' : ''}${DYNAMIC_BYTES} / ${sizeOf(cell)}>`;
}

export type Unit = ReturnType<typeof createUnit>;

export function createUnit(contained: SelfContained, hasFloatAtomics: boolean) {
  const names = createNames((name) => isInLibrary(name) || isOnLanes(name) || isHiddenFromArrayFunctions(name));
  const functionNames = new Map<string, string>([
    ...contained.kernels.map(({ func, origin }) => [func.id, names.claim(entryPointFor(origin))] as const),
    ...contained.helpers.map((func) => [func.id, names.claim(toIdentifier(func.name))] as const),
  ]);
  // Overloads would have one name in the manifest.
  const known = createNamer(() => false);
  const listedNames = new Map(
    contained.kernels.map(({ func, origin }) => [func.id, known.claim(entryPointFor(origin))]),
  );
  /** Kernels share a declaration where they would make the same one. */
  const arrays = new Map<string, Declared & { readonly text: string }>();
  const arrayFunctions = new Map<string, { readonly name: string; readonly text: string }>();
  let bindings = FIRST_BUFFER_BINDING;

  /** `others` are the kernel's other arrays, which are apart from this one even if they look the same. */
  function declareArray(array: MemoryArray, hint: string | undefined, others: readonly Declared[]): Declared {
    const type = typeOf(array);
    const space = array.root.alloc ? 'workgroup' : `storage, ${array.isWritten ? 'read_write' : 'read'}`;
    let key = [hint, type, space].join();
    while (others.some((other) => other === arrays.get(key))) key += ',';
    if (!arrays.has(key)) {
      const name = hint === STATUS_HINT ? 'status' : names.claim(hint ?? 'memory');
      const binding = array.root.alloc ? undefined : bindings++;
      const place = binding === undefined ? '' : `@group(0) @binding(${binding}) `;
      arrays.set(key, { name, type, binding, text: `${place}var<${space}> ${name}: ${type};` });
    }
    return lookup(arrays, key);
  }

  function functionOfArray(kind: ArrayFunction, array: MemoryArray, { name: arrayName }: Declared): string {
    const key = `${kind}_${arrayName}`;
    if (!arrayFunctions.has(key)) {
      const name = names.claim(key);
      const parts = {
        name,
        cell: array.isScalar ? arrayName : `${arrayName}[index]`,
        word: typeText(array.word ?? array.cell),
      };
      arrayFunctions.set(key, { name, text: functionForArray(kind, parts) });
    }
    return lookup(arrayFunctions, key).name;
  }

  return {
    module: moduleOf(contained),
    hasFloatAtomics,
    claim: names.claim,
    nameOf: ({ id }: Func) => lookup(functionNames, id),
    listedNameOf: ({ id }: Func) => lookup(listedNames, id),
    declareArray,
    functionOfArray,
    arrayDeclarations: () =>
      [...arrays.values()].sort((a, b) => (a.binding ?? bindings) - (b.binding ?? bindings)).map(({ text }) => text),
    arrayFunctions: () => [...arrayFunctions.values()].map(({ text }) => text),
  };
}

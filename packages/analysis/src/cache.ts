import type { Func, Module } from '@kerngrad/ir';

/** Remembers a fact about an immutable node for as long as the node lives. */
export function cached<K extends object, T>(compute: (key: K) => T): (key: K) => T {
  const known = new WeakMap<K, { readonly fact: T }>();
  return (key) => {
    let entry = known.get(key);
    if (!entry) known.set(key, (entry = { fact: compute(key) }));
    return entry.fact;
  };
}

/** The module whose facts each module shares, if it is not its own. */
const origins = new WeakMap<Module, Module>();

/** The same for a fact about a function, which may differ between modules because its callees do. */
export function cachedInModule<T>(compute: (module: Module, func: Func) => T): (module: Module, func: Func) => T {
  const factsIn = cached((_: Module) => new WeakMap<Func, { readonly fact: T }>());
  return (module, func) => {
    const known = factsIn(origins.get(module) ?? module);
    let entry = known.get(func);
    if (!entry) known.set(func, (entry = { fact: compute(module, func) }));
    return entry.fact;
  };
}

/**
 * Adds or replaces a function, and keeps the facts found so far. That is for a pass that works from callees to callers:
 * nothing may have been asked yet about a function that calls this one.
 */
export function withCallee(module: Module, func: Func): Module {
  const grown = { ...module, functions: [...module.functions.filter(({ id }) => id !== func.id), func] };
  origins.set(grown, origins.get(module) ?? module);
  return grown;
}

/** Computes a fact when it is first asked for, if it ever is. */
export function lazy<T>(compute: () => T): () => T {
  let entry: { readonly fact: T } | undefined;
  return () => (entry ??= { fact: compute() }).fact;
}

/** For a fact that follows from a function's parameters and body, and so outlasts changes to its other fields. */
export function cachedByCode<T>(compute: (func: Func) => T): (func: Func) => T {
  const known = new WeakMap<Func['body'], { readonly params: Func['params']; readonly fact: T }>();
  return (func) => {
    let entry = known.get(func.body);
    if (entry?.params !== func.params) known.set(func.body, (entry = { params: func.params, fact: compute(func) }));
    return entry.fact;
  };
}

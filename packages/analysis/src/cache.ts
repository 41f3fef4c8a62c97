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

/** The same for a fact about a function, which may differ between modules because its callees do. */
export function cachedInModule<T>(compute: (module: Module, func: Func) => T): (module: Module, func: Func) => T {
  const inModule = cached((module: Module) => cached((func: Func) => compute(module, func)));
  return (module, func) => inModule(module)(func);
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

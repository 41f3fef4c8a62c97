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

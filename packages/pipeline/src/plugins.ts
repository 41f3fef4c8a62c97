import { CompileError, usageError, verifyModule } from '@kerngrad/ir';
import type { Pass, Plugin } from './pass';
import type { Rule } from './rule';
import { stageBegunBy } from './stages';

/** Runs a user's code, and reports anything that it throws as that code's fault, not ours. */
export function onBehalfOf<T>(owner: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof CompileError) throw error;
    return usageError(`${owner} failed: ${error instanceof Error ? error.message : String(error)}`);
  }
}

/** A user's pass, whose exceptions and invalid IR are reported under its owner's name. */
export const guardPass = (pass: Pass, owner: string): Pass => ({
  ...pass,
  run: (module, context) =>
    onBehalfOf(owner, () => {
      const result = pass.run(module, context);
      if (!Array.isArray(result?.functions)) throw new Error('it did not return a module');
      verifyModule({ ...result, stage: stageBegunBy(pass) ?? module.stage });
      return result;
    }),
});

/** What each plugin gives under each name. Two that give the same name conflict. */
export function byName<P extends { readonly name: string }, T extends { readonly name: string }>(
  plugins: readonly P[],
  what: string,
  itemsOf: (plugin: P) => readonly T[] | undefined,
): Map<string, T> {
  const items = new Map<string, T>();
  const owners = new Map<string, P>();
  for (const plugin of plugins) {
    for (const item of itemsOf(plugin) ?? []) {
      const owner = owners.get(item.name);
      if (owner === plugin)
        usageError(`plugin '${plugin.name}' defines the ${what} '${item.name}' twice`, 'remove one');
      if (owner) {
        usageError(
          `plugins '${owner.name}' and '${plugin.name}' both define the ${what} '${item.name}'`,
          'use only one of them',
        );
      }
      owners.set(item.name, plugin);
      items.set(item.name, item);
    }
  }
  return items;
}

/** The rules of all plugins. A user's plugin may override a built-in rule, but not another user plugin's. */
export function mergeRules(builtIn: readonly Plugin[], users: readonly Plugin[]): Map<string, Rule> {
  return new Map([builtIn, users].flatMap((plugins) => [...byName(plugins, 'rule', ({ rules }) => rules)]));
}

export const passesOf = (plugins: readonly Plugin[]): Pass[] => [
  ...byName(plugins, 'pass', ({ passes }) => passes).values(),
];

import { usageError } from '@kerngrad/ir';
import { onBehalfOf } from '@kerngrad/pipeline';
import { api, type OptionValue, type OptionsLike, type Plugin, type PluginFactory, type PluginOptions } from './api';

/** A flag gives only text, which is read as the default's type. */
function fromText(text: string, fallback: OptionValue): unknown {
  if (typeof fallback === 'string') return text;
  if (typeof fallback === 'number') return text.trim() === '' ? text : Number(text);
  if (typeof fallback === 'boolean') return text === 'true' || text === 'false' ? text === 'true' : text;
  return text === '' ? [] : text.split(',').map((item) => item.trim());
}

function describeType(value: unknown): string | undefined {
  if (typeof value === 'string') return 'a string';
  if (typeof value === 'number' && !Number.isNaN(value)) return 'a number';
  if (typeof value === 'boolean') return 'true or false';
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return 'a list of strings';
  return undefined;
}

function readOption(given: unknown, fallback: OptionValue, what: string): unknown {
  const expected =
    describeType(fallback) ??
    usageError(`the default of ${what} must be a string, a number, a boolean or a list of strings`);
  if (given === undefined) return fallback;
  const value = typeof given === 'string' ? fromText(given, fallback) : given;
  if (describeType(value) !== expected) usageError(`${what} must be ${expected}, not ${JSON.stringify(given)}`);
  return value;
}

/** Makes a plugin with the user's options. One that the plugin does not read is an error, as it would do nothing. */
export function makePlugin(plugin: Plugin | PluginFactory, options: PluginOptions, owner: string): Plugin {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    usageError(`the options of ${owner} must be an object`, 'write [plugin, { name: value }]');
  const given = new Map(Object.entries(options));
  const known = new Set<string>();

  function readOptions<Defaults extends PluginOptions>(defaults: Defaults): OptionsLike<Defaults> {
    const entries = Object.entries(defaults).map(([name, fallback]) => {
      known.add(name);
      return [name, readOption(given.get(name), fallback, `option '${name}' of ${owner}`)];
    });
    return Object.fromEntries(entries) as OptionsLike<Defaults>;
  }

  const made = typeof plugin === 'function' ? onBehalfOf(owner, () => plugin({ ...api, readOptions })) : plugin;
  for (const name of given.keys()) {
    if (known.has(name)) continue;
    usageError(
      `${owner} has no option '${name}'`,
      known.size ? `its options are ${[...known].join(', ')}` : 'it takes none',
    );
  }
  return made;
}

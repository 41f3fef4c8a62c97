import { makePlugin, type Plugin, type PluginFactory, type PluginOptions } from '@kerngrad/compiler';
import { usageError } from '@kerngrad/ir';
import { LOOP_MARKS } from '@kerngrad/pipeline';
import { createJiti } from 'jiti';
import JSON5 from 'json5';
import { existsSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { z } from 'zod';
import { readText } from './files';
import { pluginSchema } from './plugin-schema';
import {
  CONFIG_EXTENSIONS,
  SETTINGS,
  type Config,
  type Setting,
  type SettingKey,
  type Settings,
  type ValueTypes,
} from './settings';

const list = z.array(z.string().min(1));

const SCHEMAS: { readonly [Type in keyof ValueTypes]: z.ZodType<ValueTypes[Type]> } = {
  switch: z.boolean(),
  text: z.string(),
  path: z.string(),
  count: z.int(),
  order: z.literal([1, 2]),
  bytes: z.int().nonnegative(),
  names: list.min(1),
  list,
  macros: z.record(z.string(), z.union([z.string(), z.number()], { error: 'expected a string or a number' })),
  loopMarks: z.record(z.string(), z.enum(LOOP_MARKS)),
  sizes: z.record(z.string(), z.int()),
};

const schemaOf = ({ type }: Setting): z.ZodType => (typeof type === 'string' ? SCHEMAS[type] : z.enum(type));

const settingSchemas = Object.fromEntries(Object.entries(SETTINGS).map(([key, setting]) => [key, schemaOf(setting)]));

const configSchema = z
  .strictObject({
    ...(settingSchemas as { [Key in SettingKey]: z.ZodType<Settings[Key]> }),
    plugins: z.array(z.unknown()),
    passes: z.custom<Config['passes']>(
      (value) => Array.isArray(value) || typeof value === 'function',
      'expected a list of passes, or a function that edits the default list',
    ),
  })
  .partial();

function validate<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  return usageError(`${what} is not valid: ${problems.join('; ')}`);
}

const extensionOf = (path: string) => extname(path).toLowerCase();

/** The default export of a JavaScript or TypeScript file, or a JSON file's value. The JSON may have comments. */
async function loadFile(path: string, what: string): Promise<unknown> {
  const text = readText(path);
  if (extensionOf(path) !== '.json' && !/\bexports?\b/.test(text))
    usageError(`${what} exports nothing`, "write 'export default { ... }'");
  try {
    if (extensionOf(path) === '.json') return JSON5.parse(text);
    const loader = createJiti(import.meta.url, { moduleCache: false, fsCache: false });
    const loaded = await loader.evalModule(text, { filename: resolve(path), async: true, forceTranspile: true });
    return typeof loaded === 'object' && loaded !== null && 'default' in loaded ? loaded.default : loaded;
  } catch (error) {
    return usageError(`cannot load ${what}: ${error instanceof Error ? error.message : String(error)}`);
  }
}

function locatePlugin(specifier: string, directory: string): string {
  const path = isAbsolute(specifier) ? specifier : join(directory, specifier);
  if (existsSync(path) && extname(path) !== '') return path;
  const found = createJiti(pathToFileURL(resolve(directory, 'index.js')).href).esmResolve(specifier, { try: true });
  if (found?.startsWith('file:')) return fileURLToPath(found);
  return usageError(`cannot find plugin '${specifier}'`, 'give the path of its file, or install its package');
}

/** Makes a plugin from a module's name, a factory or the plugin itself, or from a pair of one and its options. */
export async function loadPlugin(entry: unknown, directory: string, label: string): Promise<Plugin> {
  const [plugin, options = {}, ...extra]: readonly unknown[] = Array.isArray(entry) ? entry : [entry];
  const what = `plugin ${typeof plugin === 'string' ? `'${plugin}'` : label}`;
  if (extra.length > 0) usageError(`${what} is listed with more than its options`, 'write [plugin, { name: value }]');
  const exported = typeof plugin === 'string' ? await loadFile(locatePlugin(plugin, directory), what) : plugin;
  return validate(pluginSchema, makePlugin(exported as PluginFactory, options as PluginOptions, what), what);
}

export type LoadedConfig = Omit<Config, 'plugins'> & { readonly plugins?: readonly Plugin[] };

export async function loadConfig(path: string): Promise<LoadedConfig> {
  const what = `configuration '${path}'`;
  if (!CONFIG_EXTENSIONS.includes(extensionOf(path))) usageError(`${what} must end in ${CONFIG_EXTENSIONS.join(', ')}`);
  const { plugins: entries = [], ...config } = validate(configSchema, await loadFile(path, what), what);
  const directory = dirname(path);
  const plugins: Plugin[] = [];
  for (const [i, entry] of entries.entries()) plugins.push(await loadPlugin(entry, directory, `${i + 1} of '${path}'`));
  const includeDirs = config.includeDirs?.map((each) => (isAbsolute(each) ? each : join(directory, each)));
  // A header that is not beside the file is looked for as any other is.
  const includes = config.includes?.map((each) => [join(directory, each)].find(existsSync) ?? each);
  const compileCommands = config.compileCommands && resolve(directory, config.compileCommands);
  return { ...config, includeDirs, includes, compileCommands, plugins };
}

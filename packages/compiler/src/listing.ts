// IR text that also says how it was made, so that `kerngrad opt` can go on from it.
import { cudaBackend, type Backend } from '@kerngrad/emit-cuda';
import { parseModule, printModule, invalid, type Assumption, type IrSource, type Module } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';

/** In the text, these are attributes of the module. */
export interface History {
  /** The passes that have run, in order. */
  readonly after?: readonly string[] | undefined;
  readonly options?: Partial<PassOptions> | undefined;
  /** The target that they ran for, unless that is CUDA. */
  readonly target?: string | undefined;
  /** What the emitter needs to know of the CUDA source. */
  readonly source?: { readonly name: string; readonly assumptions: readonly Assumption[] } | undefined;
}

export interface Listing {
  readonly module: Module;
  readonly history: History;
}

export const recordedTarget = ({ name }: Backend): string | undefined => (name === cudaBackend.name ? undefined : name);

/** No CUDA has a line that starts as a printed module does. */
export const isIrText = ({ path, text }: IrSource): boolean => path.endsWith('.kir') || /^module </m.test(text);

/** The options that are set. The command line gives an empty record where it has no flags for one. */
export const givenOptions = <Options extends object>(options: Options): Partial<Options> =>
  Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined && JSON.stringify(value) !== '{}'),
  ) as Partial<Options>;

export function printListing({ module, history: { source, target, options = {}, after } }: Listing): string {
  const annotated: Module & History = { ...module, source, target, options: givenOptions(options), after };
  return printModule(annotated);
}

export function parseListing(text: IrSource): Listing {
  const parsed: Module & History = parseModule(text);
  const { after, options, source, target, ...module } = parsed;
  const start = { file: text.path, line: 1, column: 1 };
  if (after !== undefined && !Array.isArray(after)) invalid(start, "the module's 'after' must be a list of passes");
  if (options !== undefined && typeof options !== 'object')
    invalid(start, "the module's 'options' must be a record", 'write options={width=2}');
  if (source !== undefined && (typeof source?.name !== 'string' || !Array.isArray(source.assumptions)))
    invalid(start, "the module's 'source' must have a name and a list of assumptions");
  return { module, history: { after, options, source, target } };
}

// Attributes are printed by their shape, so a new optional field of the IR needs no change here.
import { invariant, type Location } from '../diagnostics';
import type { Func } from '../module';
import type { Region, Support } from '../ops';
import type { OpaqueType, ScalarType, StructType, Type } from '../types';
import { oneLine, prefixed, type Text } from './layout';
import { Symbols, quoted } from './names';
import type { Attributes } from './syntax';

export type NamedType = StructType | OpaqueType | ScalarType;

const TYPE_KINDS: readonly unknown[] = ['scalar', 'pointer', 'array', 'struct', 'opaque'] satisfies Type['kind'][];

/** Common flags that mean the same whether they are false or missing. The brief form leaves them out when false. */
const QUIET_FLAGS = new Set(['atFileScope', 'isGlobal', 'isGradient', 'isWidened', 'restrict', 'usesDynamicShared']);

const isType = (data: object): data is Type => 'kind' in data && TYPE_KINDS.includes(data.kind);
const isFunc = (data: object): data is Func => 'id' in data && 'params' in data && 'body' in data;
const isRegion = (data: object): data is Region => 'ops' in data && 'yields' in data;
const isSupport = (data: object): data is Support => 'name' in data && 'code' in data;
const isLocation = (data: unknown): data is Location =>
  typeof data === 'object' && data !== null && 'file' in data && 'line' in data && 'column' in data;

export function numberText(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  return Object.is(value, -0) ? '-0' : String(value);
}

/** Equal for equal types. A struct may point at itself, so the structs inside it count by name only. */
const signatureOf = (type: NamedType): string =>
  JSON.stringify(type, (key, part: Partial<Type> | undefined) => (key && part?.kind === 'struct' ? part.name : part));

/** Prints attributes and types, and collects what they refer to, for the module's printer to declare. */
export class AttributePrinter {
  readonly types = new Symbols<NamedType>('!');
  readonly supports = new Symbols<Support>('$');
  readonly functions = new Symbols<Func>('@');
  readonly regions = new Symbols<Region>('^');
  /** Locations in this file leave it out. */
  file: string | undefined;
  private readonly typesBySignature = new Map<string, NamedType>();
  private readonly locationsByPlace = new Map<string, Location[]>();

  constructor(readonly isBrief: boolean) {}

  type(type: Type): string {
    switch (type.kind) {
      case 'pointer':
        return `${this.type(type.to)}${type.readOnly ? ' const' : ''}${type.volatile ? ' volatile' : ''}*`;
      case 'array':
        return `${this.type(type.element)}[${type.length}]`;
      case 'scalar':
        return type.enumeration === undefined ? type.name : this.namedType(type, type.enumeration);
      case 'struct':
      case 'opaque':
        return this.namedType(type, type.name);
    }
  }

  private namedType(type: NamedType, name: string): string {
    const known = this.types.assigned.get(type);
    if (known !== undefined) return known;
    const signature = signatureOf(type);
    const first = this.typesBySignature.get(signature) ?? type;
    this.typesBySignature.set(signature, first);
    return this.types.of(first, name);
  }

  /** Copies of one operation share a location object, and passes rely on that. So others at that place get a number. */
  location(location: Location): string {
    const { file, line, column } = location;
    const place = `${file}:${line}:${column}`;
    const seen = this.locationsByPlace.get(place) ?? [];
    if (!seen.includes(location)) this.locationsByPlace.set(place, [...seen, location]);
    const index = seen.includes(location) ? seen.indexOf(location) : seen.length;
    return `at ${file === this.file ? '' : `${JSON.stringify(file)}:`}${line}:${column}${index ? `#${index}` : ''}`;
  }

  /** The end of a line that gives its location. */
  suffix(location: Location): string {
    return this.isBrief ? '' : ` ${this.location(location)}`;
  }

  value(data: unknown): Text {
    if (typeof data === 'string') return quoted(data);
    if (typeof data === 'number') return numberText(data);
    if (typeof data === 'bigint') return `${data}n`;
    if (typeof data === 'boolean' || data === undefined || data === null) return String(data);
    if (Array.isArray(data)) return { open: '[', items: data.map((item) => this.value(item)), close: ']' };
    const isPlain = typeof data === 'object' && Object.getPrototypeOf(data) === Object.prototype;
    invariant(
      isPlain && !('kind' in data && data.kind === 'value'),
      'an attribute holds something other than plain data',
    );
    if (isType(data)) return `type ${this.type(data)}`;
    if (isFunc(data)) return this.functions.of(data, data.id);
    if (isRegion(data)) return this.regions.of(data, undefined);
    if (isSupport(data)) return this.supports.of(data, data.name);
    if (isLocation(data)) return this.location(data);
    return { open: '{', items: this.entries(data), close: '}' };
  }

  /** `name=value` for each field that is set and differs from its default, and the name alone for `true`. */
  entries(fields: object, defaults: Attributes = {}): Text[] {
    return Object.entries(fields).flatMap(([name, data]: [string, unknown]) => {
      const isDetail = isLocation(data) || (data === false && QUIET_FLAGS.has(name));
      if (data === undefined || (this.isBrief && isDetail)) return [];
      if (data === true) return quoted(name);
      const text = this.value(data);
      const isDefault = name in defaults && oneLine(text) === oneLine(this.value(defaults[name]));
      return isDefault ? [] : prefixed(`${quoted(name)}=`, text);
    });
  }
}

/** `head<items>`, or the head alone if there are none. */
export const withAttributes = (head: string, items: readonly Text[]): Text =>
  items.length > 0 ? { open: `${head}<`, items, close: '>' } : head.trimEnd();

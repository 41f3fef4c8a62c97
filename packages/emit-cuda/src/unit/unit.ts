import { declaration, firstIdentifier, innermost, toIdentifier, type TypeNamer } from '@kerngrad/codegen';
import {
  calleeOf,
  descriptionName,
  functionById,
  isExported,
  lookup,
  walk,
  type Field,
  type Func,
  type Module,
  type StructType,
  type Support,
  type Type,
} from '@kerngrad/ir';
import { isIdentity, mathFunction } from '../text/builtins';
import { createNames } from '../text/names';
import { plainName } from '../text/types';
import { NVIDIA } from '../vendor';
import type { HeaderName } from './headers';

/** Stands for the output's own namespace until the content that names it is known. It has the final length. */
export const OWN_NAMESPACE = 'kerngrad_\0\0\0\0\0\0\0\0';

/** What the functions of one output share. */
export type Unit = ReturnType<typeof createUnit>;

/** How one function's body refers to things outside it. */
export interface Scope {
  readonly unit: Unit;
  /** The unqualified names that the body mentions, which its variables must not hide. */
  readonly mentioned: ReadonlySet<string>;
  /** The spelling, from here, of a function or variable that the IR names from the global namespace. */
  readonly callable: (spelling: string) => string;
  readonly callee: (func: Func) => string;
}

/** The functions that the exported ones call or launch and that the source does not provide, callees first. */
function helpersOf(companions: readonly Func[], module: Module) {
  const helpers = new Set<Func>();
  const recursive = new Set<Func>();
  const entered = new Set<Func>();
  function visit(func: Func): void {
    walk(func.body, (op) => {
      const id = calleeOf(op);
      const callee = id === undefined ? undefined : functionById(module, id);
      if (!callee || callee.spelling !== undefined || helpers.has(callee)) return;
      if (entered.has(callee)) return void recursive.add(callee);
      entered.add(callee);
      visit(callee);
      helpers.add(callee);
    });
  }
  companions.forEach(visit);
  return { helpers: [...helpers], recursive: [...recursive] };
}

const pointee = (type: Type): Type => {
  const inner = innermost(type);
  return inner.kind === 'pointer' ? pointee(inner.to) : inner;
};

const isDeclarable = (type: Type) => type.kind !== 'struct' || type.declarable !== false;

/**
 * The structs that cannot be declared and that no code of the user's ever sees, such as a lambda's closure. Their
 * names may not be spellable, so the output declares structs of the same layout.
 */
function structsToMirror(printed: readonly Func[], module: Module): StructType[] {
  const used = new Map<string, StructType>();
  const shown = new Map<string, StructType>();
  const reach = (type: Type, found: Map<string, StructType>, seen = new Set<string>()): void => {
    if (type.kind === 'pointer') reach(type.to, found, seen);
    if (type.kind === 'array') reach(type.element, found, seen);
    if (type.kind !== 'struct' || found.has(type.name) || seen.has(type.name)) return;
    seen.add(type.name);
    // A private field is reached by its offset, so its type can be a mirror.
    const isSeen = ({ hidden, type }: Field) => found !== shown || !hidden || isDeclarable(pointee(type));
    for (const field of type.fields.filter(isSeen)) reach(field.type, found, seen);
    found.set(type.name, type);
  };
  for (const func of printed) {
    for (const { value } of func.params)
      reach(value.type, func.companion?.public || func.kind !== 'device' ? shown : used);
    walk(func.body, (op) => {
      const isUsers = op.kind === 'call' && functionById(module, op.callee).spelling !== undefined;
      const isShown = isUsers || op.kind === 'global' || (op.kind === 'primitive' && !isIdentity(op) && !op.support);
      for (const { type } of op.operands) reach(type, isShown ? shown : used);
      for (const { type } of op.results) reach(type, isShown ? shown : used);
    });
  }
  for (const struct of used.values()) if (isDeclarable(struct)) reach(struct, shown);
  return [...used.values()].filter(({ name }) => !shown.has(name));
}

export function createUnit(module: Module, mapsLines = false, vendor = NVIDIA) {
  const companions = module.functions.filter((func) => func.companion && isExported(func));
  const hostFunctions = module.functions.filter(({ exported }) => exported);
  const roots = [...companions, ...hostFunctions];
  const { helpers, recursive } = helpersOf(roots, module);
  const mirrors = structsToMirror([...helpers, ...roots], module);
  const reserved = new Set(module.reservedNames);
  const supports = new Map<string, Support>();

  const external = new Set<string>();
  for (const func of [...helpers, ...roots]) {
    walk(func.body, (op) => op.kind === 'primitive' && external.add(firstIdentifier(mathFunction(op))));
  }
  const names = createNames((name) => reserved.has(name) || external.has(name));
  const helperNames = new Map(helpers.map((func) => [func, names.claim(func.name)]));
  const mirrorNames = new Map(
    mirrors.map(({ name }) => [name, names.claim(`${toIdentifier(name).replace(/^_+|_+$/g, '')}_layout`)]),
  );
  const mirrorFields = new Map(
    mirrors.map(({ name, fields }) => {
      const own = createNames((each) => reserved.has(each));
      return [name, new Map(fields.map((field) => [field.name, own.claim(field.name)]))];
    }),
  );
  const isMirrored = ({ name }: StructType) => mirrorNames.has(name);
  const nameType: TypeNamer = (type) => {
    if (type.kind !== 'struct') return plainName(type);
    if (descriptionName(type)) return `kerngrad::${descriptionName(type)}`;
    return isMirrored(type) ? `${OWN_NAMESPACE}::${lookup(mirrorNames, type.name)}` : type.name;
  };

  function include(wanted: Support | string): void {
    if (supports.has(typeof wanted === 'string' ? wanted : wanted.name)) return;
    const support = typeof wanted === 'string' ? vendor.readHeader(wanted) : wanted;
    support.needs?.forEach(include);
    supports.set(support.name, support);
  }

  for (const { value } of roots.flatMap(({ params }) => params)) {
    const description = value.type.kind === 'pointer' && descriptionName(value.type.to);
    if (description) include(description);
  }

  return {
    module,
    mapsLines,
    vendor,
    companions,
    hostFunctions,
    helpers,
    recursive,
    mirrors,
    reserved,
    supports,
    use: (wanted: Support | HeaderName): void => include(wanted),
    /** For the headers that only the vendor has. */
    include,
    /** What the callers printed so far call the arguments of each cold function. */
    argumentNames: new Map<Func, readonly string[]>(),
    isMirrored,
    canDeclare: (type: StructType) => isDeclarable(type) || isMirrored(type),
    helperName: (func: Func) => lookup(helperNames, func),
    mirrorName: ({ name }: StructType) => lookup(mirrorNames, name),
    fieldName: (type: StructType, { name }: Field) => mirrorFields.get(type.name)?.get(name) ?? name,
    declare: (type: Type, declarator: string, qualifiers = '') => declaration(type, declarator, nameType, qualifiers),
  };
}

export function createScope(unit: Unit, func: Func, isPublic: boolean): Scope {
  const mentioned = new Set<string>();
  const mention = (spelling: string) => (mentioned.add(firstIdentifier(spelling)), spelling);
  // Inside the user's namespace, one of its own names could hide the global one that is meant.
  const mayBeHidden = (spelling: string) =>
    isPublic && func.namespace.length > 0 && unit.reserved.has(firstIdentifier(spelling));
  const callable = (spelling: string) => (mayBeHidden(spelling) ? `::${spelling}` : mention(spelling));
  return {
    unit,
    mentioned,
    callable,
    callee: (callee) =>
      callee.spelling === undefined
        ? mention((isPublic ? `${OWN_NAMESPACE}::` : '') + unit.helperName(callee))
        : callable(callee.spelling),
  };
}

// The functions of the module. A call needs only a function's id and result type, so bodies are lowered later.
import { CompileError, lookup, refuse, invalid, typeName, type Func, type Location, type Type } from '@kerngrad/ir';
import { LIMITS } from '../limits';
import { definitionOf, type Instance } from '../semantics/functions';
import { cached, deeper, memoize } from '../semantics/lazily';
import { qualifiedName, type Program, type Scope } from '../semantics/scope';
import { spellArguments, spellType, type CType, type TypeOf } from '../semantics/types';
import { CONSTRUCTOR, CONVERSION, DESTRUCTOR } from '../syntax/ast';

export interface Callee {
  readonly id: string;
  /** The declaration that overload resolution chose, which may have the default arguments. */
  readonly declaration: Instance;
  readonly definition: Instance;
  /** An inherited method is lowered once for each struct that it is called on. */
  readonly selfType: Type | undefined;
  /** The functions that it is given, by the position of the parameter. */
  readonly functions: ReadonlyMap<number, TypeOf<'overloads'>>;
  /** Where it was first called from. */
  readonly calledAt: Location;
  lowered?: { readonly func: Func; readonly result: CType } | 'under way' | CompileError | undefined;
}

const SPECIAL_NAMES = new Map([
  [CONSTRUCTOR, 'constructor'],
  [CONVERSION, 'conversion'],
  [DESTRUCTOR, 'destructor'],
]);

function freshId(program: Program, { entity, head, arguments: all, parameters }: Instance): string {
  const own = SPECIAL_NAMES.get(entity.name) ?? entity.name;
  const plain =
    (entity.home.owner ? `${entity.home.owner.name}::${own}` : qualifiedName(entity.home, own)) +
    (head.length > 0 ? spellArguments(all) : '');
  const overloaded = `${plain}(${parameters.map((type) => spellType(type)).join(',')})`;
  return [plain, overloaded].find((id) => !program.callees.has(id)) ?? `${overloaded}#${program.callees.size}`;
}

const calleesOf = memoize<Scope, [], Map<string, Callee>>(() => new Map());

export function calleeFor(
  declaration: Instance,
  selfType: Type | undefined,
  calledAt: Location,
  functions: Callee['functions'] = new Map(),
): Callee {
  const definition = definitionOf(declaration);
  const { program } = definition.scope;
  const key = [selfType && typeName(selfType), ...[...functions.values()].map((each) => spellType(each))].join();
  return cached(calleesOf(definition.scope), key, () => {
    if (program.callees.size >= LIMITS.functions) {
      refuse(
        calledAt,
        `the code reaches more than ${LIMITS.functions} functions`,
        'Check for a template that instantiates itself without end.',
      );
    }
    const callee = { id: freshId(program, definition), declaration, definition, selfType, functions, calledAt };
    program.callees.set(callee.id, callee);
    return callee;
  });
}

export function lowered(callee: Callee, location: Location): { readonly func: Func; readonly result: CType } {
  if (callee.lowered === 'under way')
    invalid(location, `'${callee.id}' is needed before its own definition is complete`);
  if (callee.lowered instanceof CompileError) throw callee.lowered;
  if (callee.lowered) return callee.lowered;
  callee.lowered = 'under way';
  const { program } = callee.definition.scope;
  try {
    return (callee.lowered = deeper(program, location, () => program.lower.function(callee)));
  } catch (error) {
    callee.lowered = error instanceof CompileError ? error : undefined;
    throw error;
  }
}

export const resultTypeOf = (callee: Callee, location: Location): CType =>
  callee.definition.result ?? lowered(callee, location).result;

/** The function with this id, if constant expressions may call it. */
export function constexprFunction(program: Program, id: string): Func | undefined {
  const callee = lookup(program.callees, id);
  const { syntax, entity } = callee.definition;
  const mayRun = (syntax.modifiers.has('constexpr') || entity.builtin) && callee.lowered !== 'under way';
  return mayRun ? lowered(callee, callee.calledAt).func : undefined;
}

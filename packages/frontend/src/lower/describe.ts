// What the emitter needs to know about a function besides its body: how to name it, declare it and call it.
import { at, sameType, type Func, type Parameter } from '@kerngrad/ir';
import { ownNameOf } from '../semantics/classes';
import { instantiate, redeclarations, sameSignature, type Instance } from '../semantics/functions';
import { irType } from '../semantics/layout';
import { orNothing } from '../semantics/lazily';
import { qualifiedName, typesIn, type FunctionEntity } from '../semantics/scope';
import { resolveArgument } from '../semantics/templates';
import { isSpellable, spellArgument, spellArguments, spellType, type CType } from '../semantics/types';
import { reachesVirtual } from '../semantics/virtuals';
import { CONSTRUCTOR, CONVERSION, DESTRUCTOR } from '../syntax/ast';
import type { Callee } from './callees';
import { constantInteger } from './constants';

const SYMBOL_WORDS: Readonly<Record<string, string>> = {
  '+': 'plus',
  '-': 'minus',
  '*': 'times',
  '/': 'divide',
  '%': 'modulo',
  '^': 'xor',
  '&': 'and',
  '|': 'or',
  '~': 'complement',
  '!': 'not',
  '=': 'assign',
  '<': 'less',
  '>': 'greater',
  '(': 'call',
  '[': 'index',
};

function identifierOf({ entity }: Instance): string {
  const owner = entity.home.owner;
  if (owner?.captures) return owner.name.replace(/_\d+$/, '');
  if (owner && entity.name === CONSTRUCTOR) return `construct_${ownNameOf(owner)}`;
  if (owner && entity.name === DESTRUCTOR) return `destroy_${ownNameOf(owner)}`;
  if (entity.name === CONVERSION) return 'operator_convert';
  return entity.name.replace(/\W/g, (symbol) => (SYMBOL_WORDS[symbol] ? `_${SYMBOL_WORDS[symbol]}` : ''));
}

export function describeParameter({ declaration, definition }: Callee, index: number): Partial<Parameter> {
  const {
    type,
    restrict,
    fallback = declaration.syntax.parameters[index]?.fallback,
  } = at(definition.syntax.parameters, index);
  const { typeText, expands } = at(declaration.syntax.parameters, index);
  const isTemplate = definition.head.length > 0;
  const mentionsPack = () =>
    declaration.head.some(({ name, isPack }) => isPack && typeText.split(/\W+/).includes(name));
  const generic = isTemplate && !expands && !mentionsPack() ? typeText : undefined;
  // nvcc's host stubs tell an array parameter from the pointer that the primary template has.
  const length = type.kind === 'array' && !isTemplate ? type.length : undefined;
  return {
    ...(restrict && { restrict }),
    ...(fallback && { defaultArgument: fallback.text }),
    ...(length && { extent: Number(constantInteger(length, definition.scope)) }),
    ...(generic !== undefined && { generic }),
  };
}

/** Whether another overload differs only in what the IR does not keep apart, such as `const` or by-value against by-reference. */
function hasLookalike(instance: Instance): boolean {
  const shape = (type: CType) => irType(type.kind === 'reference' ? type.to : type);
  return redeclarations(instance.entity).some((entity) => {
    if (entity === instance.entity || entity.template !== instance.entity.template) return false;
    return orNothing(() => {
      const other = instantiate(entity, instance.arguments);
      const { parameters } = instance;
      return (
        !sameSignature(other, instance) &&
        other.parameters.length >= parameters.length &&
        parameters.every((type, i) => sameType(shape(type), shape(at(other.parameters, i))))
      );
    });
  });
}

function spellingOf({ declaration, definition }: Callee, result: CType): string | undefined {
  const { entity, syntax, parameters, head, arguments: all } = definition;
  const isPlain = !entity.builtin && !entity.home.owner && /^\w+$/.test(entity.name) && result.kind !== 'reference';
  const onDevice = [syntax, declaration.syntax].some(
    ({ modifiers }) => modifiers.has('__device__') || modifiers.has('__global__'),
  );
  const types = [...parameters, result, ...typesIn(all)];
  const canPass = types.every(
    (type) => isSpellable(type) && !reachesVirtual(type) && !(type.kind === 'reference' && type.rvalue),
  );
  const canWrite = !head.slice(0, -1).some(({ isPack }) => isPack);
  if (!isPlain || !canWrite || !onDevice || !canPass || hasLookalike(definition)) return undefined;
  return qualifiedName(entity.home, entity.name) + (head.length > 0 ? spellArguments(all) : '');
}

/** A pack becomes one parameter for each item, since nvcc cannot launch a kernel whose parameters do not use its pack. */
function templateParametersOf({ head, arguments: all, syntax }: Instance): string[] {
  const count = all.length - head.length + 1;
  return head.flatMap(({ text, isPack }, i) =>
    isPack && count > 0 && syntax.modifiers.has('__global__')
      ? Array.from({ length: count }, (_, item) =>
          text.replace(/\s*\.\.\.\s*(\w*)/, (_all, name: string) => ` ${name || `Pack${i}`}_${item}`),
        )
      : text,
  );
}

/** The first is the one inside the function's own namespace or class. */
function declarationsOf({ declaration, definition }: Callee): FunctionEntity[] {
  if (declaration.entity.builtin || declaration.entity.home.owner) return [declaration.entity];
  const isSame = (entity: FunctionEntity) =>
    entity.template !== 'specialization' &&
    entity.template !== 'instantiation' &&
    orNothing(() => sameSignature(instantiate(entity, definition.arguments), definition));
  return [...redeclarations(declaration.entity).filter(isSame), declaration.entity, definition.entity];
}

function linkageOf(declarations: readonly FunctionEntity[], namespace: readonly string[]): Func['linkage'] {
  const chunks = declarations.flatMap(({ chunk, home }) => (chunk && !home.owner ? chunk : []));
  if (namespace.includes('') || chunks.some(({ modifiers }) => modifiers.has('static'))) return 'internal';
  const isExternC = chunks.some(({ enclosure, tokens }) =>
    tokens[1]?.kind === 'string' ? tokens[1].text === '"C"' : enclosure.isExternC,
  );
  return isExternC ? 'C' : undefined;
}

export function describeFunction(callee: Callee, result: CType): Omit<Func, 'params' | 'body' | 'location'> {
  const { id, declaration, definition } = callee;
  const { entity, syntax, head } = definition;
  const bounded = [definition, declaration].find((each) => each.syntax.launchBounds);
  const launchBounds = bounded?.syntax.launchBounds?.flatMap((bound) => {
    const argument = resolveArgument(bound, bounded.scope);
    return argument.kind === 'constant' ? Number(argument.value.value) : [];
  });
  const declarations = declarationsOf(callee);
  const namespace = entity.builtin ? [] : at(declarations, 0).scope.namespaces;
  const template = {
    parameters: templateParametersOf(declaration).join(', '),
    arguments: definition.arguments.map(spellArgument),
    genericResult: declaration.syntax.resultText || spellType(result),
  };
  return {
    id,
    name: identifierOf(definition),
    namespace,
    linkage: linkageOf(declarations, namespace),
    kind: syntax.modifiers.has('__global__') ? 'kernel' : 'device',
    spelling: spellingOf(callee, result),
    template: head.length > 0 ? template : undefined,
    launchBounds,
  };
}

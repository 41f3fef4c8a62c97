// Which functions to differentiate.
import { CompileError, SURFACE, at, holdsFloat, reachesFloat, refuse, usageError, type Location } from '@kerngrad/ir';
import { calleeFor, lowered, resultTypeOf, type Callee } from './lower/callees';
import { tokenize, type Token } from './preprocess';
import { definitionOf, descriptionOf, headOf, instantiate, instantiateFor, type Instance } from './semantics/functions';
import { irType } from './semantics/layout';
import { attempt, orNothing, unlessInvalid } from './semantics/lazily';
import { findName, parseContext } from './semantics/lookup';
import { resolveType } from './semantics/resolve-type';
import { childScope, qualifiedName, type FunctionEntity, type Scope, type TemplateArgument } from './semantics/scope';
import { resolveArguments } from './semantics/templates';
import {
  DOUBLE,
  FLOAT,
  classType,
  decayed,
  isSpellable,
  spellArguments,
  spellType,
  type CType,
} from './semantics/types';
import { reachesVirtual } from './semantics/virtuals';
import { didYouMean } from './suggest';
import type { TemplateParameter } from './syntax/ast';
import { parseFunction, parseName } from './syntax/parse';
import { skipAngles, textAt } from './syntax/tokens';

/** One function that the user asked for, by name or by default. Finding its instances may fail. */
export interface Request {
  readonly name: string;
  readonly location: Location;
  readonly callees: () => readonly Callee[];
}

const runsOnDevice = ({ chunk }: FunctionEntity) =>
  Boolean(chunk?.modifiers.has('__global__') || chunk?.modifiers.has('__device__'));
const isPrimary = ({ template }: FunctionEntity) => template === 'none' || template === 'template';
const nameOf = (entity: FunctionEntity) => qualifiedName(entity.home, entity.name);

/** The instances that the file spells out with concrete arguments, as in `f<float, 4><<<...>>>` or an explicit instantiation. */
function instancesInFile(entity: FunctionEntity, tokens: readonly Token[]): Instance[] {
  const scope = childScope(entity.home, { horizon: Infinity });
  const spelled = tokens.flatMap(({ text }, i) => {
    const end = text === entity.name && textAt(tokens, i + 1) === '<' ? skipAngles(tokens, i + 1) : undefined;
    if (end === undefined) return [];
    return (
      orNothing(() =>
        instantiate(entity, resolveArguments(parseName(tokens.slice(i, end), parseContext(scope)).last, scope) ?? []),
      ) ?? []
    );
  });
  const declared = (entity.home.names.get(entity.name) ?? []).flatMap((other) => {
    if (other.kind !== 'function' || isPrimary(other) || other.syntax().name.last.arguments) return [];
    return (
      orNothing(() =>
        instantiateFor(
          entity,
          undefined,
          instantiate(other, []).parameters.map((type) => ({
            type: type.kind === 'reference' ? type.to : type,
            isLvalue: true,
          })),
        ),
      ) ?? []
    );
  });
  return [...new Set([...spelled, ...declared])];
}

/** Whether an instance that we chose makes sense: a helper's parameters may be meant for other things than numbers. */
function isValid(instance: Instance): boolean {
  const [callee] = calleesOf([instance]);
  const outcome = callee && attempt(() => lowered(callee, callee.calledAt));
  return !(outcome instanceof CompileError && outcome.failure === 'invalid');
}

function instancesOf(entity: FunctionEntity, tokens: readonly Token[]): Instance[] {
  if (entity.template === 'none') return [instantiate(entity, [])];
  const found = instancesInFile(entity, tokens);
  if (found.length > 0) return found;
  if (headOf(entity).some(({ isPack }) => isPack)) return [];
  const open = headOf(entity).filter(({ fallback }, i) => !fallback || i === 0);
  if (open.some(({ type, fallback }) => type && !fallback)) return [];
  const guesses = [FLOAT, DOUBLE].flatMap(
    (type) =>
      unlessInvalid(() =>
        instantiate(
          entity,
          open.flatMap((each) => (each.type ? [] : { kind: 'type', type })),
        ),
      ) ?? [],
  );
  // A kernel that is valid for neither type keeps both, so that its faults are reported.
  const valid = guesses.filter(isValid);
  return valid.length === 0 && entity.chunk?.modifiers.has('__global__') ? guesses : valid;
}

/** A companion's signature must be able to name its parameters' types. */
const canBeDeclared = ({ parameters }: Instance) => parameters.every(isSpellable);

const takesVirtual = ({ parameters, self }: Instance) =>
  [...parameters, ...(self ? [classType(self)] : [])].some((type) => reachesVirtual(type));

/** Only a kernel is told about its textures and surfaces, and only the kernel that makes an object knows its class. */
const isHelper = (instance: Instance) =>
  !instance.syntax.modifiers.has('__global__') &&
  (takesVirtual(instance) || instance.parameters.some((_, i) => descriptionOf(instance, i)));

function checkVirtual(instance: Instance): Instance {
  if (!takesVirtual(instance)) return instance;
  refuse(
    instance.entity.location,
    `'${instance.entity.name}' is given an object with virtual functions, whose class is not known`,
    'Pass its data and a number for its kind, and make the object inside the kernel.',
  );
}

function calleesOf(instances: readonly Instance[]): Callee[] {
  const defined = instances.filter((instance) => definitionOf(instance).entity.body);
  return [
    ...new Set(defined.map((each) => calleeFor(each, each.self && irType(classType(each.self)), each.entity.location))),
  ];
}

/** By the declared types alone: floating-point data goes in, and floating-point data comes out. */
function hasFloatInputsAndOutputs(callee: Callee): boolean {
  const { parameters, syntax, entity } = callee.definition;
  const reaches = (type: CType) => reachesFloat(irType(type));
  const isIndirect = (type: CType) =>
    reaches(type) &&
    (type.kind === 'class' ? !holdsFloat(irType(type)) || writesThrough(type) : type.kind !== 'scalar');
  const isInput = syntax.modifiers.has('__global__') ? isIndirect : reaches;
  const described = parameters.map((_, i) => descriptionOf(callee.definition, i));
  const hasInput = parameters.some(isInput) || described.some(Boolean);
  return (
    hasInput &&
    (described.includes(SURFACE) || parameters.some(writesThrough) || reaches(resultTypeOf(callee, entity.location)))
  );
}

/** Whether floating-point data can be changed through a parameter of this type. */
function writesThrough(type: CType): boolean {
  const seen = new Set<string>();
  const visit = (part: ReturnType<typeof irType>): boolean => {
    if (part.kind === 'pointer') return (!part.readOnly && holdsFloat(part.to)) || visit(part.to);
    if (part.kind === 'array') return visit(part.element);
    return (
      part.kind === 'struct' &&
      !seen.has(part.name) &&
      seen.add(part.name) &&
      part.fields.some((field) => visit(field.type))
    );
  };
  return visit(irType(type));
}

function exampleArgument({ name, type }: TemplateParameter): string {
  if (type?.kind === 'builtin') return type.words.includes('bool') ? 'true' : '4';
  return type ? name.toUpperCase() : 'float';
}

function needsArguments(entity: FunctionEntity, written: readonly TemplateArgument[] | undefined): never {
  const example = `${nameOf(entity)}<${headOf(entity).map(exampleArgument).join(',')}>`;
  const failure = written && attempt(() => instantiate(entity, written));
  if (written && failure instanceof CompileError) {
    usageError(
      `the template '${nameOf(entity)}' does not take ${spellArguments(written)}: ${failure.message}`,
      `Its parameters are <${headOf(entity)
        .map(({ text }) => text)
        .join(', ')}>.`,
      failure.diagnostics[0]?.location ?? entity.location,
    );
  }
  usageError(
    `the template '${nameOf(entity)}' needs arguments`,
    `Name an instantiation, as in --kernel '${example}'.`,
    entity.location,
  );
}

/** Every device function of the file itself with floating-point inputs and outputs. */
export function defaultRequests(
  root: Scope,
  file: string,
  tokens: readonly Token[],
  skip: (name: string, location: Location) => void,
): Request[] {
  const own = root.program.functions.filter(
    (each) => each.location.file === file && runsOnDevice(each) && isPrimary(each),
  );
  return own
    .filter(({ name, chunk }) => /^\w+$/.test(name) && chunk?.qualifier === undefined)
    .map((entity) => ({
      name: nameOf(entity),
      location: entity.location,
      callees() {
        // A prototype that cannot be read does no harm: its definition, if there is one, is asked for too.
        const instances = entity.body
          ? instancesOf(entity, tokens)
          : (orNothing(() => instancesOf(entity, tokens)) ?? []);
        if (instances.length === 0 && entity.body && entity.chunk?.modifiers.has('__global__'))
          skip(nameOf(entity), entity.location);
        return calleesOf(instances.filter((each) => canBeDeclared(each) && !isHelper(each)).map(checkVirtual)).filter(
          hasFloatInputsAndOutputs,
        );
      },
    }));
}

/** Keeps the instances whose parameters are those in `list`, such as `(int, const float*)`. */
function withParameters(instances: readonly Instance[], list: string, root: Scope): Instance[] {
  const spelled = (types: readonly CType[]) =>
    `(${types.map((type) => spellType(type.kind === 'reference' ? type : decayed(type))).join(', ')})`;
  const syntax = attempt(() =>
    parseFunction(tokenize({ path: '--kernel', text: `void f${list};` }), 1, parseContext(root)),
  );
  if (syntax instanceof CompileError)
    usageError(`'${list}' is not a list of parameters`, "Write it as in C++, such as 'f(int, const float*)'.");
  const isMeant = ({ parameters, scope }: Instance) =>
    orNothing(() => spelled(syntax.parameters.map(({ type }) => resolveType(type, scope)))) === spelled(parameters);
  const found = instances.filter(isMeant);
  if (found.length > 0) return found;
  usageError(
    `no overload takes ${list}`,
    `The choices are: ${[...new Set(instances.map(({ parameters }) => spelled(parameters)))].join(', ')}.`,
  );
}

export function namedRequest(root: Scope, whole: string, tokens: readonly Token[]): Request {
  const [, text = whole, list] = /^(.*?[\w>)])\s*(?<!operator)(\((?:[^()]|\([^()]*\))*\))$/s.exec(whole) ?? [];
  const known = root.program.functions.filter(runsOnDevice);
  const name = attempt(() => parseName(tokenize({ path: '--kernel', text }), parseContext(root)));
  if (name instanceof CompileError)
    usageError(`'${text}' is not the name of a function`, "Write it as in C++, such as 'ns::f<float,3>'.");
  const visible = (orNothing(() => findName(name, root)) ?? [])
    .filter((each) => each.kind === 'function')
    .filter(({ builtin }) => !builtin);
  // A name that only one namespace has needs no qualifier.
  const elsewhere = known.filter((each) => each.name === name.last.identifier && name.qualifiers.length === 0);
  const entities = (visible.length > 0 ? visible : new Set(elsewhere.map(nameOf)).size === 1 ? elsewhere : []).filter(
    isPrimary,
  );
  if (entities.length === 0) {
    const names = [...new Set(known.map(nameOf))];
    const choices = elsewhere.length > 0 ? [...new Set(elsewhere.map(nameOf))] : names;
    const listing =
      names.length > 0
        ? `The file has: ${choices.slice(0, 12).join(', ')}${choices.length > 12 ? ', ...' : ''}.`
        : 'The file has no device functions.';
    usageError(`there is no function named '${text}'`, didYouMean(text.replace(/<.*/, ''), names) + listing);
  }
  const onDevice = entities.filter(runsOnDevice);
  const callees = () => {
    const first =
      onDevice[0] ??
      usageError(`'${text}' is a host function`, 'Name a __global__ or __device__ function.', entities[0]?.location);
    const written = attempt(() => resolveArguments(name.last, root));
    if (written instanceof CompileError) usageError(`in '${text}': ${written.message}`);
    const all = onDevice.flatMap((entity) => {
      if (!written) return instancesOf(entity, tokens);
      return entity.template === 'template' ? (unlessInvalid(() => instantiate(entity, written)) ?? []) : [];
    });
    if (all.length === 0 && first.template === 'template') needsArguments(first, written);
    const instances = list === undefined ? all : withParameters(all, list, root);
    if (!instances.every(canBeDeclared)) {
      refuse(
        first.location,
        `'${text}' takes a thread group, or another type that has no name outside it`,
        'Differentiate the kernel that calls it.',
      );
    }
    const found = calleesOf(instances.map(checkVirtual));
    if (found.length === 0)
      usageError(`'${text}' has no definition in this file`, 'Give the file that defines it.', first.location);
    return found;
  };
  return { name: text, location: at(entities, 0).location, callees };
}

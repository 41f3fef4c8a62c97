// The arrays that a flattened kernel or its adjoint reaches, which a host function's companions must know in full.
import {
  DEREFERENCE,
  closure,
  definerIn,
  isBitCast,
  isOwnCopy,
  isPrefix,
  memoryOf,
  type Access,
} from '@kerngrad/analysis';
import {
  STOP_GRADIENT,
  allOps,
  at,
  calleeOf,
  contains,
  functionById,
  isFetch,
  isFloat,
  isInteger,
  isRandomState,
  isSurface,
  leavesOf,
  operandOf,
  pointee,
  refuse,
  sizeOf,
} from '@kerngrad/ir';
import type { Func, KernelArray, Module, Op, Operand, Type } from '@kerngrad/ir';

type Target = Pick<KernelArray, 'name' | 'variable' | 'isGlobal' | 'held'> & { readonly element: Type };

export function withCallees(module: Module, func: Func): Set<Func> {
  const reached = new Set([func]);
  for (const { body } of reached)
    for (const id of allOps(body).map(calleeOf)) if (id !== undefined) reached.add(functionById(module, id));
  return reached;
}

const elementType = (type: Type): Type => (type.kind === 'array' ? elementType(type.element) : type);

function floatSizesIn(type: Type): number[] {
  const element = elementType(type);
  if (element.kind === 'struct') return element.fields.flatMap((field) => floatSizesIn(field.type));
  return isFloat(element) ? [sizeOf(element)] : [];
}

function targetsOf({ place, op }: Access, func: Func): Target[] {
  const { root, path } = place;
  const variable = { variable: root.name, isGlobal: root.space === 'global' };
  if (!path.includes(DEREFERENCE)) return [{ ...variable, name: root.name, element: pointee(root.value) }];
  const fields = path.slice(0, path.indexOf(DEREFERENCE));
  if (!isOwnCopy(func, { ...place, path: fields }) || path.lastIndexOf(DEREFERENCE) !== fields.length) {
    const message = `'${func.name}' follows a pointer that '${root.name}' holds in device memory, so a host function cannot tell which arrays it uses`;
    refuse(op.location, message, 'Pass the arrays as parameters, or in a struct that is passed by value.');
  }
  return leavesOf(pointee(root.value)).flatMap(({ type, path: steps, offset }) => {
    const names = steps.filter((step) => typeof step === 'string');
    if (type.kind !== 'pointer' || !isPrefix(fields, names)) return [];
    return [{ ...variable, name: [root.name, ...names].join('.'), held: { path: steps, offset }, element: type.to }];
  });
}

/** Whether a kernel turns numbers into integers in a way that another could undo: by their bits, or as sums in fixed point. */
function disguisesNumbers(ops: readonly Op[]): boolean {
  const stopped = new Set<unknown>(
    ops.flatMap((op) => (op.kind === 'primitive' && op.name === STOP_GRADIENT ? op.results : [])),
  );
  const fromFloat = (op: Op) =>
    isFloat(operandOf(op).type) && !stopped.has(operandOf(op)) && isInteger(at(op.results, 0).type);
  const sumsWideIntegers = ops.some(
    (op) =>
      op.kind === 'atomic' &&
      op.operation === 'add' &&
      isInteger(operandOf(op, 1).type) &&
      sizeOf(operandOf(op, 1).type) === 8 &&
      operandOf(op, 1).kind !== 'constant',
  );
  const converts = (op: Op) =>
    (op.kind === 'convert' || op.kind === 'primitive') && op.operands.length === 1 && op.results.length === 1;
  return ops.some((op) => converts(op) && fromFloat(op) && (isBitCast(op) || sumsWideIntegers));
}

/** A replay could give such a kernel other results than the snapshots have. */
export function checkRepeatable(module: Module, func: Func): void {
  const functions = [...withCallees(module, func)];
  const ops = functions.flatMap(({ body }) => allOps(body));
  const regions = [...functions.map(({ body }) => body), ...ops.flatMap((op) => op.regions)];
  const used = new Set([...ops.flatMap(({ operands }) => operands), ...regions.flatMap(({ yields }) => yields)]);
  const varies = (op: Op) => (op.kind === 'atomic' ? !op.settled : op.kind === 'primitive' && op.effect === 'unknown');
  const source = ops.find((op) => varies(op) && op.results.some((result) => used.has(result)));
  if (!source) return;
  const what = source.kind === 'atomic' ? 'what an atomic returns' : 'a clock or a special register';
  const message = `'${func.name}' uses ${what}, so it may not give the same results when an adjoint replays it`;
  refuse(source.location, message, 'Launch it before the function to differentiate, or use --mode forward.');
}

const makesSpare = (op: Op) => op.kind === 'intrinsic' && op.name === 'curand_with_spare';

export const makesSpares = (module: Module): boolean => module.functions.some(({ body }) => contains(body, makesSpare));

/** A cuRAND state has no shadow, and so must not take an active log-normal number to a later launch. */
export function checkSparesStay(func: Func, active: ReadonlySet<string>): void {
  const ops = allOps(func.body);
  if (!ops.some((op) => op.kind === 'store' && isRandomState(operandOf(op, 1).type))) return;
  const names = [...active].map((name) => name.replace(/\..*/, ''));
  function inputsOf(value: Operand): readonly Operand[] {
    const op = isRandomState(value.type) || isInteger(value.type) ? undefined : definerIn(func, value);
    return op ? [...op.operands, ...op.regions.flatMap(({ yields }) => yields)] : [];
  }
  const mayBeActive = (value: Operand) =>
    ['alloc', 'global'].includes(definerIn(func, value)?.kind ?? '') ||
    func.params.some((param) => param.value === value && names.includes(param.name));
  const spare = ops.find((op) => makesSpare(op) && [...closure([operandOf(op, 1)], inputsOf)].some(mayBeActive));
  if (!spare) return;
  refuse(
    spare.location,
    'this may leave a log-normal number that is made from active parameters in a cuRAND state, for a later launch to draw',
    'Write exp(mean + deviation * curand_normal(state)).',
  );
}

export function arraysOf(module: Module, func: Func): KernelArray[] {
  const arrays = new Map<string, KernelArray>();
  const functions = [...withCallees(module, func)];
  const ops = functions.flatMap(({ body }) => allOps(body));
  const fetch = ops.find(isFetch);
  if (fetch)
    refuse(
      fetch.location,
      `'${func.name}' reads a texture, which a host function cannot follow`,
      'Read a plain array.',
    );
  if (func.params.some(({ value }) => value.type.kind === 'pointer' && isSurface(value.type.to)))
    refuse(func.location, `'${func.name}' takes a surface, which a host function cannot follow`, 'Use a plain array.');
  const readsBits = ({ op, place }: Access) =>
    op.kind === 'load' &&
    place.reach === 'punned' &&
    isInteger(at(op.results, 0).type) &&
    floatSizesIn(pointee(place.root.value)).length > 0;
  const disguises = disguisesNumbers(ops) || memoryOf(module, func).accessesIn(func.body).some(readsBits);
  for (const each of functions) {
    const memory = memoryOf(module, each);
    for (const access of memory.accessesIn(each.body)) {
      const { place, pointer } = access;
      if (
        place.root.space !== 'global' &&
        (place.root.space !== 'parameter' || each !== func || isOwnCopy(func, place))
      )
        continue;
      if (place.root.space === 'global' && !module.globals.some(({ name }) => name === place.root.name))
        refuse(
          access.op.location,
          `cannot tell which array '${func.name}' uses here`,
          'Derive the pointer from a parameter, without making it an integer.',
        );
      for (const { element, ...target } of targetsOf(access, func)) {
        const key = `${target.name} ${target.isGlobal} ${target.held?.offset}`;
        const known = arrays.get(key);
        const accessed = access.op.kind === 'call' ? [] : floatSizesIn(pointee(pointer));
        const numberSizes = [...new Set([...(known?.numberSizes ?? []), ...floatSizesIn(element), ...accessed])];
        const writes = access.writes || (known?.writes ?? false);
        const reads = access.reads || access.op.kind === 'accumulate' || (known?.reads ?? false);
        arrays.set(key, {
          ...target,
          reads,
          writes,
          numberSizes,
          mayHideNumbers: writes && disguises && numberSizes.length === 0,
        });
      }
    }
  }
  const position = ({ variable, isGlobal }: KernelArray) =>
    isGlobal ? func.params.length : func.params.findIndex(({ name }) => name === variable);
  return [...arrays.values()].sort((a, b) => position(a) - position(b));
}

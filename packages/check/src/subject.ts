import {
  ROUNDING_INVERSE,
  allOps,
  decisionsFrom,
  functionById,
  isFloat,
  pointee,
  type Func,
  type GlobalVariable,
  type Mode,
  type Module,
  type Op,
  type Parameter,
  type Type,
} from '@kerngrad/ir';

/** From the least precise. */
const PRECISIONS = ['__nv_bfloat16', '__half', 'float', 'double'] as const;
export type Precision = (typeof PRECISIONS)[number];

/** A function with its companions. Only their signatures matter here; their code comes from a `Unit`. */
export interface Subject {
  readonly primal: Func;
  readonly tangent?: Func | undefined;
  readonly adjoint?: Func | undefined;
  /** Another kernel with the adjoint's signature, to time beside it. */
  readonly baseline?: Func | undefined;
  /** Those that the primal reaches. */
  readonly globals: readonly GlobalVariable[];
  /** The least precise type that the primal computes in. */
  readonly precision: Precision;
  /** Whether the adjoint runs floating-point updates backwards, which rounds. */
  readonly drifts?: boolean | undefined;
}

export const RESULT = 'return';

/** The entry `id` of the front end's module, with the companions that it has in the differentiated one. */
export function subjectOf(source: Module, id: string, differentiated: Module): Subject {
  const primal = functionById(source, id);
  const companion = (mode: Mode) =>
    differentiated.functions.find(({ companion: c }) => c?.public && c.primal === id && c.mode === mode);
  const [tangent, adjoint] = [companion('forward'), companion('reverse')];

  const reached = new Set([primal]);
  const ops: Op[] = [];
  for (const func of reached) {
    for (const op of allOps(func.body)) {
      ops.push(op);
      if (op.kind === 'call') reached.add(functionById(source, op.callee));
    }
  }
  const values = [...primal.params.map((param) => param.value), ...ops.flatMap((op) => op.results)];
  const stored = ops.flatMap((op) => (op.kind === 'store' ? op.operands : []));
  const types = new Set(
    [...values, ...stored].flatMap(({ type }) => (isFloat(type) && type.kind === 'scalar' ? type.name : [])),
  );
  const names = new Set([
    ...ops.flatMap((op) => (op.kind === 'global' ? op.name : [])),
    ...((adjoint ?? tangent)?.params ?? []).flatMap(({ shadow }) => (shadow?.isGlobal ? shadow.of : [])),
  ]);
  return {
    primal,
    tangent,
    adjoint,
    globals: source.globals.filter((global) => names.has(global.name)),
    precision: PRECISIONS.find((name) => types.has(name)) ?? 'double',
    drifts: adjoint && decisionsFrom(differentiated, adjoint).some(({ choice }) => choice === ROUNDING_INVERSE),
  };
}

export const functionsOf = ({ primal, tangent, adjoint, baseline }: Subject): Func[] =>
  [primal, tangent, adjoint, baseline].filter((func) => func !== undefined);

/** One parameter of the kernel that the harness launches: the function itself, or a wrapper that calls it. */
export interface Slot {
  /** References and results are pointers here. */
  readonly type: Type;
  readonly passing: Parameter['passing'];
  /** The primal's parameter, the global or the result that it carries, or whose shadow it carries. */
  readonly variable: string;
  readonly shadow?: Parameter['shadow'];
  readonly tape?: Parameter['tape'];
}

export function slotsOf(func: Func): Slot[] {
  const slots = func.params.map(({ name, value, passing, shadow, tape }) => ({
    type: passing === 'copy' ? pointee(value) : value.type,
    passing,
    variable: shadow?.of ?? (passing === 'result' ? RESULT : name),
    shadow,
    tape,
  }));
  const [returned] = func.body.yields;
  if (!returned) return slots;
  return [...slots, { type: { kind: 'pointer', to: returned.type }, passing: 'result', variable: RESULT }];
}

/** The parameter that is added to a companion whose kernel uses `extern __shared__` memory. */
export function sharedBytesSlot(func: Func, primal: Func): number | undefined {
  const own = (f: Func) =>
    f.params.filter((param) => !param.shadow && !param.tape && param.passing !== 'result').length;
  return own(func) > own(primal) ? func.params.findLastIndex((param) => !param.shadow && !param.tape) : undefined;
}

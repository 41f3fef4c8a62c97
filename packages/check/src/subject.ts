import {
  STOP_GRADIENT,
  WITH_PARTIALS,
  ROUNDING_INVERSE,
  allOps,
  at,
  countUses,
  decisionsFrom,
  declaredParameters,
  functionById,
  isFetch,
  isFloat,
  leavesOf,
  pointee,
  sharedBytesParameter,
  type Func,
  type GlobalVariable,
  type Mode,
  type Module,
  type Op,
  type PackPlace,
  type Parameter,
  type Type,
} from '@kerngrad/ir';
import { landmarksOf, type Landmark } from './probes/landmarks';
import { hostFunctionsOf, pullbackOf, type Pullback } from './pullback/functions';

/** From the least precise. */
const PRECISIONS = ['__nv_bfloat16', '__half', 'float', 'double'] as const;
export type Precision = (typeof PRECISIONS)[number];

/** A function with its companions. Only their signatures matter here; their code comes from a `Unit`. */
export interface Subject {
  readonly primal: Func;
  readonly tangent?: Func | undefined;
  readonly adjoint?: Func | undefined;
  /** Where there is one, it is checked in the adjoint's place, and compared with that. */
  readonly pullback?: Pullback | undefined;
  /** The tangent of the adjoint. */
  readonly second?: Func | undefined;
  /** The primal, for a batch. */
  readonly batched?: Func | undefined;
  /** Another kernel with the adjoint's signature, to time beside it. */
  readonly baseline?: Func | undefined;
  /** Those that the primal reaches. */
  readonly globals: readonly GlobalVariable[];
  /** The least precise type that the primal computes in. */
  readonly precision: Precision;
  /** Whether the adjoint runs floating-point updates backwards, which rounds. */
  readonly drifts?: boolean | undefined;
  /** Whether the primal reaches `kerngrad::stop_gradient`, and no custom derivative, whose body may use that too. */
  readonly stopsGradients?: boolean | undefined;
  /** Whether the primal uses what an atomic returns, so that the order of the threads may rightly change its results. */
  readonly takesTurns?: boolean | undefined;
  /** Whether the primal fetches from a texture, whose filter has weights of only eight bits. */
  readonly fetchesTextures?: boolean | undefined;
  readonly landmarks?: readonly Landmark[] | undefined;
}

export const RESULT = 'return';

const floatsAmong = (typed: readonly { readonly type: Type }[]) =>
  typed.flatMap(({ type }) => (isFloat(type) && type.kind === 'scalar' ? type.name : []));

function takesTurns({ body }: Func): boolean {
  const uses = countUses(body);
  return allOps(body).some(({ kind, results }) => kind === 'atomic' && results.some((result) => uses.has(result)));
}

/** The entry `id` of the front end's module, with the companions that it has in the differentiated ones. */
export function subjectOf(source: Module, id: string, ...differentiated: readonly Module[]): Subject {
  const functions = differentiated.flatMap((module) => module.functions);
  const primal = functionById(source, id);
  const companion = (mode: Mode, order?: number) =>
    functions.find(
      ({ companion: c }) => c?.public && !c.purpose && c.primal === id && c.mode === mode && c.order === order,
    );
  const tangent = companion('forward');
  const adjoint = companion('reverse');

  const reached = new Set([primal]);
  const ops: Op[] = [];
  for (const func of reached) {
    for (const op of allOps(func.body)) {
      ops.push(op);
      if (op.kind === 'call') reached.add(functionById(source, op.callee));
    }
  }
  const values = [...primal.params.map((param) => param.value), ...ops.flatMap((op) => op.results)];
  const stored = ops.flatMap((op) => (op.kind === 'store' || op.kind === 'accumulate' ? op.operands : []));
  const computed = floatsAmong([...values, ...stored]);
  // A function that moves its floats as integers computes in nothing, so its arrays decide.
  const held = () => values.flatMap(({ type }) => (type.kind === 'pointer' ? leavesOf(type.to) : []));
  const types = new Set(computed.length > 0 ? computed : floatsAmong(held()));
  const names = new Set([
    ...ops.flatMap((op) => (op.kind === 'global' ? op.name : [])),
    ...((adjoint ?? tangent)?.params ?? []).flatMap(({ shadow }) => (shadow?.isGlobal ? shadow.of : [])),
  ]);
  const home = differentiated.find((module) => module.functions.some((func) => func === adjoint));
  const calls = (name: string) => ops.some((op) => op.kind === 'primitive' && op.name === name);
  return {
    primal,
    tangent,
    adjoint,
    pullback: pullbackOf([...reached], functions),
    second: companion('reverse', 2),
    batched: companion('forward', 0),
    globals: source.globals.filter((global) => names.has(global.name)),
    precision: PRECISIONS.find((name) => types.has(name)) ?? 'double',
    drifts: adjoint && home && decisionsFrom(home, adjoint).some(({ choice }) => choice === ROUNDING_INVERSE),
    stopsGradients: calls(STOP_GRADIENT) && !calls(WITH_PARTIALS),
    takesTurns: functions.some((func) => func.id === id && takesTurns(func)),
    fetchesTextures: ops.some(isFetch),
    landmarks: landmarksOf(primal, [...reached]),
  };
}

export const functionsOf = ({ primal, tangent, adjoint, second, batched, baseline, pullback }: Subject): Func[] =>
  [primal, tangent, adjoint, second, batched, baseline, ...hostFunctionsOf(pullback)].filter(
    (func) => func !== undefined,
  );

/** One parameter of the kernel that the harness launches: the function itself, or a wrapper that calls it. */
export interface Slot {
  /** References and results are pointers here. For a pack, it is the type of one member. */
  readonly type: Type;
  readonly passing: Parameter['passing'];
  /** The primal's parameter, the global or the result that it carries, or whose shadow it carries. */
  readonly variable: string;
  readonly shadow?: Parameter['shadow'];
  readonly tape?: Parameter['tape'];
  /** For a parameter that a host function adds, with the array or value that it concerns. */
  readonly role?: Parameter['role'];
  readonly of?: Parameter['of'];
  readonly isSharedBytes?: boolean;
  /** For a pack: the place of each member. */
  readonly members?: readonly (readonly PackPlace[])[] | undefined;
}

export function slotsOf(func: Func): Slot[] {
  const slots = declaredParameters(func.params).map((members): Slot => {
    const first = at(members, 0);
    const { name, value, passing, shadow, tape, pack, role, of } = first;
    return {
      type: passing === 'copy' ? pointee(value) : value.type,
      passing,
      variable: shadow?.of ?? (passing === 'result' ? RESULT : name),
      shadow,
      tape,
      role,
      of,
      isSharedBytes: first === sharedBytesParameter(func),
      members: pack && members.map((each) => each.pack ?? []),
    };
  });
  const [returned] = func.body.yields;
  if (!returned || func.kind === 'host') return slots;
  return [...slots, { type: { kind: 'pointer', to: returned.type }, passing: 'result', variable: RESULT }];
}

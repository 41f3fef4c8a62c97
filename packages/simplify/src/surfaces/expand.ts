// Reads and writes of a surface become loads and stores of its description's `texels`, which every pass can follow.
import { definerIn } from '@kerngrad/analysis';
import {
  BOUNDARY_MODES,
  INT,
  LONG_LONG,
  SURFACE_READ,
  allOps,
  at,
  carriedBy,
  contains,
  createBuilder,
  int,
  isFloat,
  isSurface,
  isSurfaceAccess,
  leavesOf,
  mapOps,
  operandOf,
  pointee,
  pointerTo,
  refuse,
  scalar,
  shortPlace,
  sizeOf,
  withBody,
  zeroOf,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Parameter, Primitive } from '@kerngrad/ir';

/** The parameters that an object may come from, unless it may come from elsewhere too. */
function surfacesOf(func: Func, object: Operand): Parameter[] | undefined {
  const carried = allOps(func.body).flatMap((op) => (op.kind === 'loop' ? carriedBy(op) : []));
  const found = new Set<Parameter>();
  const reached = new Set([object]);
  for (const value of reached) {
    const op = definerIn(func, value);
    const member = op?.kind === 'load' ? definerIn(func, operandOf(op)) : undefined;
    const param = member?.kind === 'member' && func.params.find((each) => each.value === operandOf(member));
    const step = carried.find(({ param, result }) => param === value || result === value);
    const index = op?.results.findIndex((result) => result === value) ?? 0;
    if (param && isSurface(pointee(param.value))) found.add(param);
    else if (step) reached.add(step.init).add(step.next);
    else if (op?.kind === 'select') for (const each of op.operands.slice(1)) reached.add(each);
    else if (op?.kind === 'if') for (const { yields } of op.regions) reached.add(at(yields, index));
    else if (value.kind !== 'constant' || value.value !== undefined) return undefined;
  }
  return found.size > 0 ? [...found] : undefined;
}

function access(b: Builder, op: Primitive, surface: Operand): void {
  const local = operandOf(op);
  const field = (name: string) => b.load(b.member(surface, name), name);
  const has = (mode: keyof typeof BOUNDARY_MODES) => b.binary('eq', operandOf(op, 2), int(BOUNDARY_MODES[mode]));
  const atLeastOne = (name: string) => b.math('max', [field(name), int(1)], INT);
  const rowBytes = b.binary(
    'mul',
    field('width'),
    b.binary('mul', field('channels'), field('channel_bytes')),
    'row_bytes',
  );
  const rows = atLeastOne('height');
  const lasts = [
    b.binary('sub', rowBytes, int(sizeOf(pointee(local)))),
    b.binary('sub', rows, int(1)),
    b.binary('sub', atLeastOne('depth'), int(1)),
  ];
  const given = op.operands.slice(3);
  const isWithin = given
    .map((each, axis) => b.and(b.binary('ge', each, int(0)), b.binary('le', each, at(lasts, axis))))
    .reduce(b.and);
  const message = `kerngrad: the access at ${shortPlace(op.location)} is outside its surface`;
  b.when(b.and(has('trap'), b.not(isWithin)), () => b.add({ kind: 'trap', message }));

  const along = (axis: number) => {
    const clamped = b.math('min', [b.math('max', [at(given, axis), int(0)], INT), at(lasts, axis)], INT);
    return b.convert(b.select(has('clamp'), clamped, at(given, axis)), LONG_LONG);
  };
  const row = b.binary('add', b.binary('mul', along(2), b.convert(rows, LONG_LONG)), along(1));
  const start = b.binary('add', b.binary('mul', row, b.convert(rowBytes, LONG_LONG)), along(0));
  const bytes = b.offset(b.convert(field('texels'), pointerTo(scalar('char'))), start);
  const leaves = leavesOf(pointee(local));
  const channels = b.convert(bytes, pointerTo(at(leaves, 0).type));
  const pairs = leaves.map(({ path }, i) => [b.leaf(local, path), b.offset(channels, int(i))] as const);
  if (op.name === SURFACE_READ) for (const [own] of pairs) b.store(own, zeroOf(pointee(own)));
  b.when(b.or(b.not(has('zero')), isWithin), () => {
    for (const [own, texel] of pairs) {
      if (op.name === SURFACE_READ) b.store(own, b.load(texel, 'texel'));
      else b.store(texel, b.load(own));
    }
  });
}

/** `isNamed` says which parameters have shadows. */
export function expandSurfaces(func: Func, isNamed: (parameter: string) => boolean): Func {
  if (!contains(func.body, isSurfaceAccess)) return func;
  const b = createBuilder(func.location);

  function expand(op: Primitive, original: Op): void {
    const surfaces = surfacesOf(func, operandOf(original, 1));
    if (!surfaces) {
      refuse(
        op.location,
        'cannot tell which surface this is',
        'Differentiate the kernel, and pass the surface to it as a cudaSurfaceObject_t parameter of its own.',
      );
    }
    const named = surfaces.find(({ name }) => isNamed(name));
    if (named && !leavesOf(pointee(operandOf(op))).every(({ type }) => isFloat(type) && sizeOf(type) === 4)) {
      refuse(
        op.location,
        `'${named.name}' is not accessed as floats here, so its texels have no derivative`,
        'Use float, float2 or float4, or a plain array. If no derivative is wanted, leave the surface out of --wrt and --of.',
      );
    }
    const isIt = (surface: Operand) => b.binary('eq', operandOf(op, 1), b.load(b.member(surface, 'object')));
    const chosen = surfaces
      .map(({ value }): Operand => value)
      .reduce((others, surface) => b.select(isIt(surface), surface, others));
    access(b, op, chosen);
  }

  const body = mapOps(func.body, (op, original) => {
    if (!isSurfaceAccess(op)) return op;
    b.location = op.location;
    return b.block(() => expand(op, original)).ops;
  });
  return withBody(func, body);
}

// Once all loads and stores are there, those of a surface's own texels go to the surface again. Its shadows are plain arrays.
import { DEREFERENCE, memoryOf } from '@kerngrad/analysis';
import {
  BOOL,
  INT,
  createBuilder,
  int,
  intrinsic,
  intrinsicType,
  isSurface,
  mapOps,
  newValue,
  operandOf,
  pointee,
  refuse,
  withBody,
} from '@kerngrad/ir';
import type { Func, Intrinsic, Module, Op, Operand, Target } from '@kerngrad/ir';

const VIEW = intrinsicType('SurfaceView', 32);

export function lowerSurfacesIn(module: Module, func: Func, target: Target): Func {
  const surfaces = func.params.flatMap(({ value, passing, shadow }) =>
    passing === 'copy' && !shadow && isSurface(pointee(value)) ? value : [],
  );
  if (surfaces.length === 0) return func;
  if (!target.hasSurfaces)
    refuse(func.location, `surfaces are not supported for ${target.name}`, 'Keep the texels in an array.');
  const memory = memoryOf(module, func);
  const b = createBuilder(func.location);

  function viewOf(surface: Operand): Operand {
    const field = (name: string) => b.load(b.member(surface, name));
    const rowBytes = b.binary('mul', field('width'), b.binary('mul', field('channels'), field('channel_bytes')));
    const fields = [field('object'), field('id'), rowBytes, field('height'), field('depth'), field('layout')];
    return b.value(
      intrinsic('view_of_surface', fields),
      VIEW,
      `${surface.kind === 'value' ? surface.name : 'surface'}_view`,
    );
  }
  const start = b.region(() => surfaces.map(viewOf));
  const viewsAt = (address: Operand) =>
    start.yields.filter((_, i) =>
      memory.placesOf(address).some(({ root, path }) => root.value === surfaces[i] && path.includes(DEREFERENCE)),
    );
  const isOfTexel = (op: Op) =>
    op.kind === 'intrinsic' && op.name === 'log_store' && viewsAt(operandOf(op, 1)).length > 0;
  const logs = new Set(memory.accessesIn(func.body).flatMap(({ op }) => (isOfTexel(op) ? operandOf(op) : [])));

  /** Takes the entries back one by one, each texel through its surface. */
  function undo(op: Intrinsic): void {
    const log = operandOf(op);
    const size = newValue(INT, 'entries');
    const step = () => {
      const rest = b.binary('sub', size, int(1));
      const isTexel = b.value(intrinsic('undo_texel', [log, ...start.yields]), BOOL);
      b.when(b.not(isTexel), () => b.add(intrinsic(op.name, [log, rest])));
      return [rest];
    };
    b.loop([size], [b.value(intrinsic('log_size', [log]), INT)], () => b.binary('gt', size, operandOf(op, 1)), step);
  }

  function lower(op: Op): void {
    if (op.kind === 'intrinsic') {
      if (isOfTexel(op)) b.add({ ...op, name: 'log_texel', operands: [...op.operands, ...viewsAt(operandOf(op, 1))] });
      else if ((op.name === 'log_undo' || op.name === 'log_undo_over_grid') && logs.has(operandOf(op))) undo(op);
      return;
    }
    if (op.kind !== 'load' && op.kind !== 'store' && op.kind !== 'accumulate') return;
    const address = operandOf(op);
    const views = viewsAt(address);
    if (views.length === 0) return;
    const load = intrinsic('load_texel', [address, ...views]);
    if (op.kind === 'load') return void b.add({ ...load, results: op.results });
    const given = operandOf(op, 1);
    const value = op.kind === 'store' ? given : b.binary('add', b.value(load, pointee(address)), given);
    b.add(intrinsic('store_texel', [address, value, ...views]));
  }

  const body = mapOps(func.body, (op) => {
    b.location = op.location;
    const { ops } = b.block(() => lower(op));
    return ops.length > 0 ? ops : op;
  });
  return withBody(func, { ...body, ops: [...start.ops, ...body.ops] });
}

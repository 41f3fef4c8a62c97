// These languages cannot abort a launch. A thread that traps reports it in a status word, and does nothing more.
// Where that would switch threads off all through a kernel with barriers, one that has met a harmless trap goes on.
import {
  BOOL,
  FALSE,
  INT,
  TRUE,
  at,
  contains,
  copyValue,
  createBuilder,
  int,
  newValue,
  operandOf,
  pointerTo,
  regionOf,
  shortPlace,
  undefinedOf,
  withBody,
} from '@kerngrad/ir';
import type { Builder, Func, Op, Operand, Region, Trap, Value } from '@kerngrad/ir';
import { synchronizes } from './block';
import { lowerOps } from './rewrite';

const isTrap = ({ kind }: Op) => kind === 'trap';
const alwaysTraps = ({ ops }: Region) => ops.some(isTrap);

export const withAssertsAsTraps = (func: Func): Func =>
  lowerOps(func, (b, op) => {
    if (op.kind !== 'primitive' || op.name !== 'assert') return undefined;
    const message = `the assertion at ${shortPlace(op.location)} fails`;
    b.when(b.not(operandOf(op)), () => b.add({ kind: 'trap', message }));
    return [];
  });

export interface Trapping {
  readonly func: Func;
  /** The parameter that receives a trap's number. Every kernel has one, so that no analysis decides its signature. */
  readonly status: Value;
  /** The message of each trap. The first has the number 1. */
  readonly traps: readonly string[];
}

export function lowerTraps(func: Func): Trapping {
  const b = createBuilder(func.location);
  const status = newValue(pointerTo(INT), 'status');
  const traps: string[] = [];

  /** What a trapped thread yields: the last of each region's yields says whether it has trapped. */
  const abandoned = (yields: readonly Operand[]) => [...yields.map(({ type }) => undefinedOf(type)), TRUE];
  const flagged = (region: Region) => b.region(() => visit(region));

  const goesOn = contains(func.body, synchronizes);

  function report(builder: Builder, op: Trap): void {
    const message = op.message?.trim() ?? `the kernel traps at ${shortPlace(op.location)}`;
    if (!traps.includes(message)) traps.push(message);
    const store = () => builder.store(status, int(traps.indexOf(message) + 1));
    if (goesOn) builder.when(builder.binary('eq', builder.load(status), int(0)), store);
    else store();
  }

  /** Adds the branch or the loop, and gives whether the thread has trapped in it. */
  function watch(op: Op): Operand {
    const trapped = newValue(BOOL, 'trapped');
    const results = [...op.results, trapped];
    if (op.kind !== 'loop') {
      b.keep({ ...op, results, regions: op.regions.map(flagged) });
      return trapped;
    }
    const before = copyValue(trapped);
    const test = b.region(() => b.branch(before, { ops: [], yields: [FALSE] }, regionOf(op)));
    const regions = [test, flagged(regionOf(op, 1))];
    b.keep({ ...op, operands: [...op.operands, FALSE], params: [...op.params, before], results, regions });
    return trapped;
  }

  /** Where one branch ends in a trap, what follows goes on in the other, and needs no flag. */
  function continueIn(op: Op, rest: Region): readonly Operand[] {
    const branches = op.regions.map((branch) => {
      if (alwaysTraps(branch)) return flagged({ ops: branch.ops, yields: rest.yields });
      const copies = b.block(() =>
        op.results.forEach((result, i) =>
          b.add({ kind: 'convert', operands: [at(branch.yields, i)], results: [result] }),
        ),
      );
      return flagged({ ops: [...branch.ops, ...copies.ops, ...rest.ops], yields: rest.yields });
    });
    return b.branch(operandOf(op), at(branches, 0), at(branches, 1), [...rest.yields, FALSE]);
  }

  function visit({ ops, yields }: Region): readonly Operand[] {
    const position = ops.findIndex((op) => contains(op, isTrap));
    (position < 0 ? ops : ops.slice(0, position)).forEach(b.keep);
    const op = ops[position];
    if (!op) return [...yields, FALSE];
    b.location = op.location;
    if (op.kind === 'trap') {
      report(b, op);
      return abandoned(yields);
    }
    const rest = { ops: ops.slice(position + 1), yields };
    if (op.kind === 'if' && op.regions.some(alwaysTraps)) return continueIn(op, rest);
    const trapped = watch(op);
    if (rest.ops.length === 0) return [...yields, trapped];
    return b.branch(b.not(trapped), flagged(rest), { ops: [], yields: abandoned(yields) });
  }

  const reported = lowerOps(func, (builder, op) =>
    goesOn && op.kind === 'trap' && op.isHarmless ? (report(builder, op), []) : undefined,
  );
  const body = b.block(() => visit(reported.body));
  const params = [...func.params, { name: 'status', value: status, passing: 'value' } as const];
  return { func: { ...withBody(func, body), params }, status, traps };
}

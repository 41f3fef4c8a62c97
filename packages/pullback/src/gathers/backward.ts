// The kernels of a backward that gathers, in the order of their launches. Scatters, and sums along the closest axis, are
// left to the schedule of rows and columns.
import {
  at,
  derivativeType,
  invariant,
  lookup,
  sameType,
  sizeOf,
  type Func,
  type Target,
  type Type,
} from '@kerngrad/ir';
import { all, atLeast, atMost, less, require } from '../expressions/conditions';
import { giveUp, reachable, type Axis, type Expr, type Graph, type Source } from '../expressions/graph';
import { axis, integer, load, nameOfSource, truth } from '../expressions/nodes';
import { rewriter } from '../expressions/rewrite';
import { asLoopNest } from '../nests/normalize';
import { groupBy, rewritten, sameItems } from '../nests/piece';
import { isAffine } from '../nests/strides';
import type { Write } from '../raise/state';
import { lengthOf } from '../schedule/boxes';
import { takeName } from '../schedule/names';
import { byStride } from '../schedule/plan';
import { schedule, type Schedule } from '../schedule/schedule';
import type { Gradient } from '../transpose/transpose';
import { withPeriodsAsChoices } from './edges';
import type { Fields } from './fields';
import { meetsPairs, productsOf, scheduleGathers, type Gather, type Method } from './gather';
import { storeDeepFields, withSharedValuesStored, withSumsStored, worthStoring } from './intermediates';
import type { Step, Workshop } from './kernel';
import { hasLayout, placed, type Placed } from './layout';
import { MAX_INDEX, TOO_LARGE } from './lowering';
import {
  alongRows,
  lacksOf,
  planGathers,
  planPermutations,
  tapsMeet,
  type GradientPiece,
  type Planned,
  type Start,
} from './plan';
import { mayPermute } from './permutations';
import { plainly } from './products';
import { withFieldsForTiles } from './sharing';
import { areShort, writingOut } from './sums';

export interface Scratch {
  readonly source: Source;
  readonly type: Type;
  readonly length: Expr;
  readonly hasGaps: Expr;
}

export interface Backward {
  readonly scratch: readonly Scratch[];
  /** What the host first makes of each gradient, unless its kernels assign all of it. */
  readonly starts: readonly { readonly gradient: Gradient; readonly start: Start; readonly isAssigned: Expr }[];
  readonly steps: readonly Step[];
  readonly rows: Schedule | undefined;
  /** They add what the rows left in the workspace. */
  readonly lastSteps: readonly Step[];
  readonly methods: readonly (readonly [name: string, method: Method | 'stored'])[];
}

function createWorkshop({ primal, graph, target, fields, savedLength }: Problem, scratch: Scratch[]): Workshop {
  const names = new Set<string>();
  const nameFor = (wanted: string) => takeName(names, wanted.replace(/\W+/g, '_'));
  return {
    primal,
    target,
    fields,
    nameFor,
    allocate(name, type, length, hasGaps = truth(graph, false)) {
      const source = { kind: 'scratch', name: nameFor(name) } as const;
      require(atMost(length, MAX_INDEX), TOO_LARGE);
      scratch.push({ source, type, length, hasGaps });
      return source;
    },
    lengthOf(source, type) {
      if ('parameter' in source) return lengthOf(graph, source.parameter, type);
      if (source.kind === 'saved') return savedLength;
      if (source.kind !== 'global')
        return lookup(new Map(scratch.map((each) => [nameOfSource(each.source), each.length])), source.name);
      invariant(source.type.kind === 'pointer', 'a global is reached through its address');
      const length = Math.floor(sizeOf(source.type.to) / sizeOf(type));
      return length > 0 ? integer(graph, length) : giveUp(`the length of '${source.name}' is not known`);
    },
  };
}

/** The schedule of rows reads only where a load's own guard holds. */
function guarded({ lengthOf: lengthIn, fields }: Workshop) {
  const hasFields = fields.all.length > 0;
  const writtenOut = writingOut();
  const guard = rewriter((expr, rewrite) => {
    if (expr.kind === 'reduce') giveUp('its gradient needs a long sum within another', expr.location);
    if (expr.kind !== 'load' || expr.source.kind === 'saved') return undefined;
    // A field that is stored is also read beyond its box.
    if (expr.source.kind === 'scratch' && !hasFields) return undefined;
    const [index, condition] = expr.operands.map(rewrite) as [Expr, Expr];
    const isInside = [atLeast(index, 0), less(index, lengthIn(expr.source, expr.type))];
    return load(expr.source, expr.type, index, all(expr.graph, [condition, ...isInside]), expr.location);
  });
  return (expr: Expr) => guard(writtenOut(expr));
}

const hasWindow = ({ piece, dimensions }: Placed<GradientPiece>, outputs: ReadonlySet<Axis>) =>
  dimensions.some(({ coordinate, pivot }) => pivot.kind !== 'axis' || coordinate.axes.size > 1) &&
  (dimensions.some(({ pivot }) => pivot.kind !== 'axis') || [...piece.index.axes].some((along) => !outputs.has(along)));

/** How a piece is best computed, if not by rows and columns. */
function methodFor(each: Placed<GradientPiece>, outputs: ReadonlySet<Axis>): Method | undefined {
  const { piece } = each;
  const sum = { reducer: 'add', summed: lacksOf(piece), conditions: [], value: plainly()(piece.value) } as const;
  const elements = byStride([...piece.index.axes], [piece]);
  if (elements.length === 0) return undefined;
  if (areShort(sum.summed)) return areShort(elements) && sum.summed.length > 0 ? undefined : 'elements';
  if (productsOf(sum, elements)) return 'product';
  return meetsPairs(sum, elements) ? 'pairs' : hasWindow(each, outputs) ? 'elements' : undefined;
}

/** More would not fit in a thread's registers. */
const MAX_ROW_SUMS = 64;

export interface Problem {
  readonly primal: Func;
  readonly graph: Graph;
  readonly target: Target;
  readonly statements: readonly Write[];
  readonly fields: Fields;
  readonly pieces: readonly GradientPiece[];
  readonly starts: ReadonlyMap<Gradient, Start>;
  /** That of each array that the forward saves. */
  readonly savedLength: Expr;
}

/** `gathers` is whether the threads of the kernel would add to the same elements. `build` makes the kernels. */
export function planBackward(problem: Problem): { gathers: boolean; storesSums: boolean; build: () => Backward } {
  const { primal, graph, target, statements, starts, fields } = problem;
  const scratch: Scratch[] = [];
  const shop = createWorkshop(problem, scratch);
  const outputs = new Set(statements.flatMap(({ axes }) => axes));
  const hasStages = fields.all.length > 0;
  const deep = storeDeepFields(shop);
  const summed = withSumsStored(shop, problem.pieces, statements);
  const choices = withPeriodsAsChoices(summed.pieces.map(({ index }) => index));

  function sorted(pieces: readonly GradientPiece[]) {
    const regular = groupBy(pieces, (piece) => piece.target).filter((own) =>
      own.every(({ index }) => hasLayout(index)),
    );
    const methods = new Map(
      regular.flatMap((own) => placed(own, outputs)).map((each) => [each, methodFor(each, outputs)]),
    );
    const gathered = [...methods.keys()].filter((each) => methods.get(each));
    const rest = pieces.filter((piece) => !gathered.some((each) => each.piece === piece));
    const erasure = rest.find(({ erases }) => erases);
    if (erasure)
      giveUp(
        `it updates '${erasure.target.parameter.name}' in place, at indices that cannot be inverted`,
        erasure.location,
      );
    return { gathered, rest, light: gathered.filter((each) => methods.get(each) === 'elements') };
  }
  const whole = summed.pieces.map((piece) => rewritten(piece, choices));
  const first = sorted(whole);
  const dear = worthStoring(first.light);
  const isAlike = ({ piece }: Placed<GradientPiece>) =>
    !piece.erases && sameItems(piece.axes, at(first.light, 0).piece.axes);
  const permutes = !hasStages && dear.length > 0 && first.gathered.every(isAlike) && mayPermute(first.gathered);
  const shared = withSharedValuesStored(shop, whole, permutes ? [] : dear);
  const isStencil = dear.length === 0 && first.rest.length === 0 && first.light.length === first.gathered.length;
  const { gathered, rest, light } = sorted(
    isStencil ? withFieldsForTiles(fields, shared.pieces, statements) : shared.pieces,
  );
  const { gathers, filled } = (permutes ? planPermutations : planGathers)(gathered, (gradient) =>
    lookup(starts, gradient),
  );

  /** The gathers, with the sums along their rows that they take on, and the pieces that are still left. */
  function withRowSums() {
    const found = rest.map((piece) => {
      const hosts =
        !hasStages && isAffine(piece.index) && !areShort(lacksOf(piece))
          ? gathers.filter(({ taps }) => taps.every((tap) => light.some((each) => each.piece === tap.piece)))
          : [];
      return hosts.flatMap((host) =>
        [alongRows(host, piece) ?? []].flat().map((each) => ({ ...each, host, piece })),
      )[0];
    });
    const sums = groupBy(
      found.filter((each) => each !== undefined),
      ({ host, piece, index }) => `${gathers.indexOf(host)} ${piece.target.parameter.name} ${index.id}`,
    );
    const taken =
      sums.length <= MAX_ROW_SUMS &&
      sums.every((own) => sameType(at(own, 0).term.value.type, at(at(sums, 0), 0).term.value.type))
        ? sums
        : [];
    const sumsOf = (host: Planned) => taken.filter((own) => at(own, 0).host === host);
    return {
      hosts: gathers.map((host) => ({
        ...host,
        sums: sumsOf(host).map((own) => own.map(({ term }) => term)),
        firsts: sumsOf(host).map((own) => at(own, 0)),
      })),
      left: rest.filter((piece) => !taken.flat().some((each) => each.piece === piece)),
    };
  }

  function build(): Backward {
    const before = [...deep, ...summed.stages, ...shared.stages].map((stage) => scheduleGathers(shop, stage));
    const { hosts, left } = withRowSums();
    const main = scheduleGathers(shop, hosts);
    const finishing = hosts.flatMap((host) =>
      host.firsts.map(({ piece, index }, i): GradientPiece => {
        const { source, tile, placeOf } = lookup(main.rowSums, host);
        const value = load(source, piece.value.type, placeOf(i), truth(graph, true), piece.location);
        return { ...piece, index, value, conditions: [], axes: [tile, ...host.axes.slice(1)] };
      }),
    );
    const rewrite = guarded(shop);
    const inlined = left.map((piece) => rewritten(piece, fields.inlining()));
    const inRows = [...asLoopNest(inlined, true).map((piece) => rewritten(piece, rewrite)), ...finishing];

    // The rows assign a whole array, so where a gradient has other parts they get one in the workspace.
    const targets = new Map(
      [...new Set(inRows.map((piece) => piece.target))].map((gradient) => {
        const { parameter, type } = gradient;
        if (!filled.has(gradient) && lookup(starts, gradient) === 'zeros') return [gradient, gradient];
        if (!sameType(type, derivativeType(type)))
          giveUp(`the gradient of '${parameter.name}' would need several passes`);
        return [
          gradient,
          { ...gradient, home: shop.allocate(`${parameter.name}_rest`, type, lengthOf(graph, parameter, type)) },
        ];
      }),
    );
    const pieces = inRows.map((piece) => ({ ...piece, target: lookup(targets, piece.target) }));
    const rows =
      pieces.length > 0 ? schedule(primal, graph, { rows: [], pieces }, [...targets.values()], target) : undefined;
    const additions = [...targets].flatMap(([{ parameter, type, home }, part]): Gather[] => {
      if (part.home === home) return [];
      const index = axis('element', lengthOf(graph, parameter, type));
      const value = load(part.home, type, index, truth(graph, true), primal.location);
      const terms = [{ reducer: 'add', summed: [], conditions: [], value }] as const;
      return [
        {
          axes: [index],
          fields: [],
          sums: [],
          sharesRows: false,
          outputs: [{ name: parameter.name, source: home, type, index, guard: truth(graph, true), terms, adds: true }],
        },
      ];
    });
    return {
      scratch,
      starts: [...starts].map(([gradient, start]) => ({
        gradient,
        start,
        isAssigned: filled.get(gradient) ?? truth(graph, targets.get(gradient) === gradient),
      })),
      steps: [...before, main].flatMap(({ steps }) => steps),
      rows,
      lastSteps: scheduleGathers(shop, additions).steps,
      methods: [
        ...before.flatMap(({ methods }) => methods.map(([name]) => [name, 'stored'] as const)),
        ...main.methods,
      ],
    };
  }
  const isChosen = ({ kind }: Expr) => kind === 'reduce';
  const hasLongSums = gathered.length > light.length || reachable(rest.map(({ value }) => value)).some(isChosen);
  return {
    gathers: hasStages || hasLongSums || permutes || gathers.some(tapsMeet),
    storesSums: summed.stages.length > 0,
    build,
  };
}

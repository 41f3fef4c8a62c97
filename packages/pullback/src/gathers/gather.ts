// A gather says what each element of some arrays is. Its long sums get kernels of their own, and one more finishes them.
import { at, derivativeType, isFloat } from '@kerngrad/ir';
import { all, masked, without } from '../expressions/conditions';
import { reachable, variesAlong, type Axis, type Expr } from '../expressions/graph';
import { axis, extentOf, literal, operandsIf } from '../expressions/nodes';
import { substitution } from '../expressions/rewrite';
import { groupBy } from '../nests/piece';
import { multiply } from './contraction';
import { elementsKernel, type Elements, type RowSums } from './elements';
import { factored } from './factoring';
import { mapFormula, type Formula } from './runs';
import type { Term } from './inversion';
import type { Step, Workshop } from './kernel';
import type { Access } from './lowering';
import { ownersAmong, sweep, type PairSum } from './pairs';
import { contractionOf, plainly, type Contraction } from './products';
import { areShort, combinedAll, termOf, totalOf, writingOut, type Summation } from './sums';
import { tiledKernel } from './tiled';

export interface Output extends Access {
  readonly name: string;
  /** Where it is stored. */
  readonly guard: Expr;
  readonly terms: readonly Term[];
  /** They are added to what the element holds. */
  readonly adds?: boolean;
}

export interface Gather {
  /** The axes of its elements, with the closest first. */
  readonly axes: readonly Axis[];
  /** Those among them that pick a field, or a place within a stride. */
  readonly fields: readonly Axis[];
  readonly outputs: readonly Output[];
  /** Terms that are summed along the closest axis, beside the outputs. */
  readonly sums: readonly (readonly Term[])[];
  readonly sharesRows: boolean;
}

export type Method = 'product' | 'pairs' | 'elements' | 'tiles';

const MAX_PRODUCTS = 4;

/** A plain sum as a few products of matrices. */
export function productsOf(sum: Summation, elements: readonly Axis[], most = MAX_PRODUCTS): Contraction[] | undefined {
  const whole = contractionOf(sum, elements);
  if (whole || most < 2) return whole && [whole];
  const [a, b] = operandsIf(sum.value, 'add')?.map((value) => productsOf({ ...sum, value }, elements, most / 2)) ?? [];
  return a && b && [...a, ...b];
}

/** Whether each owner meets each partner, with no array that has an element for every pair, or with work enough for each. */
export function meetsPairs({ summed, value }: Summation, elements: readonly Axis[]): boolean {
  const [lane] = ownersAmong(elements);
  const isOfPair = (expr: Expr) => expr.kind === 'load' && lane && expr.axes.has(lane) && variesAlong(expr, summed);
  return lane !== undefined && !areShort(elements) && (value.hasReduction || !reachable([value]).some(isOfPair));
}

export const isLong = ({ summed, isRare }: Term): boolean => !isRare && !areShort(summed);

/** Sums that are as long get the same axes, so that one sweep serves them all. */
function withCommonAxes(term: Summation): Summation {
  const summed = term.summed.map((along, i) => axis(`partner ${i}`, extentOf(along)));
  const rewrite = substitution(term.summed.map((along, i) => [along, at(summed, i)]));
  return { ...term, summed, value: rewrite(term.value), conditions: term.conditions.map(rewrite) };
}

/** Sums go together if they compute the same of each pair, as those of one side do. */
function bySharedWork<S extends PairSum>(sums: readonly S[]): S[][] {
  const workOf = ({ elements, terms }: S) =>
    reachable(terms.map(({ value }) => value)).filter(
      (expr) =>
        isFloat(expr.type) && expr.axes.has(at(ownersAmong(elements), 0)) && variesAlong(expr, at(terms, 0).summed),
    );
  const work = sums.map((sum) => new Set(workOf(sum)));
  return groupBy(sums, (sum) =>
    sums.find((other, i) => other === sum || workOf(sum).some((expr) => at(work, i).has(expr))),
  );
}

export interface Scheduled {
  readonly steps: readonly Step[];
  readonly rowSums: ReadonlyMap<Gather, RowSums>;
  /** How the outputs of each name are computed. */
  readonly methods: readonly (readonly [name: string, method: Method])[];
}

/** Only short sums read fields from tiles. Those need no test that a field makes itself. */
function readyForTiles({ fields }: Workshop, gather: Gather): Gather {
  const ready = (term: Term): Term => {
    if (fields.readsIn([termOf(term)]).length === 0) return term;
    if (!isLong(term)) return { ...term, conditions: fields.stillNeeded(term.conditions, term.value) };
    const inline = fields.inlining();
    return { ...term, conditions: term.conditions.map(inline), value: inline(term.value) };
  };
  return { ...gather, outputs: gather.outputs.map((output) => ({ ...output, terms: output.terms.map(ready) })) };
}

function withFieldsInlined({ fields }: Workshop, elements: Elements): Elements {
  const inline = fields.inlining();
  return {
    ...elements,
    stores: elements.stores.map((store) => ({ ...store, formula: mapFormula(store.formula, inline) })),
    sums: elements.sums.map((formula) => mapFormula(formula, inline)),
  };
}

/** The kernels of gathers that do not read one another's outputs. */
export function scheduleGathers(shop: Workshop, given: readonly Gather[]): Scheduled {
  const gathers = given.map((gather) => readyForTiles(shop, gather));
  const plain = plainly();
  const plainOf = (term: Term): Term => ({ ...term, value: plain(term.value) });
  const steps: Step[] = [];
  const methods: [string, Method][] = [];
  /** What stands for a long term, in the kernel that finishes it. */
  const finished = new Map<Term, Expr[]>();
  const pairs: (PairSum & { readonly term: Term })[] = [];

  for (const { axes: elements, outputs } of gathers)
    for (const { name, type, terms } of outputs) {
      const swept: Term[] = [];
      for (const term of terms.filter(isLong)) {
        const products = productsOf(plainOf(term), elements);
        if (!products && !term.hasWindow && meetsPairs(term, elements)) swept.push(term);
        if (!products) continue;
        const totals = products.map((product) => {
          const { steps: own, chunk, part } = multiply(shop, name, product, term.summed, elements, type);
          steps.push(...own);
          return masked(product.outside, totalOf({ reducer: 'add', summed: [chunk], conditions: [], value: part }));
        });
        finished.set(term, totals);
        methods.push([name, 'product']);
      }
      const common = swept.map((term) => ({ term, renamed: withCommonAxes(plainOf(term)) }));
      for (const alike of groupBy(common, ({ renamed }) => String(renamed.summed.map(({ id }) => id)))) {
        for (const { term } of alike) finished.set(term, []);
        pairs.push({ name, elements, terms: alike.map(({ renamed }) => renamed), term: at(alike, 0).term });
        methods.push([name, 'pairs']);
      }
    }
  const keyOf = ({ elements, terms }: PairSum) =>
    [...ownersAmong(elements), ...at(terms, 0).summed, literal(at(elements, 0).graph, at(terms, 0).value.type, 0)]
      .map(({ id }) => id)
      .join();
  for (const together of groupBy(pairs, keyOf).flatMap(bySharedWork)) {
    const { step, parts } = sweep(shop, together);
    steps.push(step);
    together.forEach(({ term }, i) => {
      const { chunk, part } = at(parts, i);
      finished.set(term, [totalOf({ reducer: term.reducer, summed: [chunk], conditions: [], value: part })]);
    });
  }

  function formulaOf(terms: readonly Term[], zero: Expr): Formula {
    const reducer = terms[0]?.reducer ?? 'add';
    const rare = terms.filter(({ isRare }) => isRare);
    const taps = without(terms, rare).filter((term) => !isLong(term) && shop.fields.readsIn([term.value]).length > 0);
    const usual = without(terms, [...rare, ...taps]).flatMap((term) => finished.get(term) ?? totalOf(plainOf(term)));
    if (taps.length > 0)
      usual.push(
        plain(
          factored(
            combinedAll(
              reducer,
              zero,
              taps.map((term) => totalOf(term)),
            ),
          ),
        ),
      );
    const atEdges = rare.map((term) => {
      const own = term.conditions.filter((each) => !variesAlong(each, term.summed));
      const value = totalOf({ ...plainOf(term), conditions: without(term.conditions, own) });
      return { condition: all(zero.graph, own), value: writingOut()(value) };
    });
    const careful = combinedAll(
      reducer,
      zero,
      terms.map((term) => totalOf(term)),
    );
    return { plain: combinedAll(reducer, zero, usual), careful, atEdges };
  }
  const rowSums = new Map<Gather, RowSums>();
  for (const [position, gather] of gathers.entries()) {
    const { outputs, sums, sharesRows } = gather;
    const { graph } = at(gather.axes, 0);
    // A stride that is no number is one more axis, and the last.
    const fields = areShort(gather.fields) ? gather.fields : [];
    const elements = {
      name: `${at(outputs, 0).name}_gather`,
      axes: [...without(gather.axes, gather.fields), ...without(gather.fields, fields)],
      fields,
      stores: outputs.map((each) => ({
        ...each,
        formula: formulaOf(each.terms, literal(graph, derivativeType(each.type), 0)),
      })),
      sums: sums.map((terms) => formulaOf(terms, literal(graph, at(terms, 0).value.type, 0))),
      sharesRows,
    };
    const tiled = tiledKernel(shop, elements);
    const kernel = tiled
      ? { step: tiled, rowSums: undefined }
      : elementsKernel(shop, withFieldsInlined(shop, elements));
    for (const { name, terms } of outputs)
      if (!terms.some((term) => finished.has(term))) methods.push([name, tiled ? 'tiles' : 'elements']);
    steps.push(kernel.step);
    if (kernel.rowSums) rowSums.set(at(given, position), kernel.rowSums);
  }
  return { steps, rowSums, methods };
}

// A field is a named value at each point of a box, which its neighbours read too. Writing its formula in the place of each
// read is always right. A schedule may instead keep it in a tile or in the workspace.
import { at } from '@kerngrad/ir';
import { all, commonTo, conjunctsOf, masked, without } from '../expressions/conditions';
import { giveUp, reachable, type Axis, type Expr, type Source } from '../expressions/graph';
import {
  NOWHERE,
  input,
  isLiteral,
  load,
  operandsIf,
  plus,
  polynomialOf,
  sum,
  times,
  truth,
} from '../expressions/nodes';
import { rewriter, substitution, type Rewriter } from '../expressions/rewrite';
import { takeName } from '../schedule/names';
import { isWithin } from './inversion';
import { withinExtents } from './ranges';

export interface Field {
  readonly name: string;
  /** With the closest first. */
  readonly axes: readonly Axis[];
  readonly value: Expr;
  /** It is zero outside its box, and where one of these fails. Without them, nothing uses it outside its box. */
  readonly mask?: readonly Expr[] | undefined;
}

export interface FieldRead {
  readonly field: Field;
  readonly coordinates: readonly Expr[];
}

/** A read is a load, whose index keeps its coordinates apart by a pitch for each that never gets a value. */
const pitchOf = ({ graph }: Expr, i: number) => input(graph, { kind: 'choice', name: `pitch ${i}` });

const sourceOf = ({ name }: Field): Source => ({ kind: 'scratch', name: `field ${name}` });

export function readOf(field: Field, coordinates: readonly Expr[] = field.axes): Expr {
  const { graph, type } = field.value;
  const index = coordinates.map((each, i) => times(each, pitchOf(each, i))).reduce(plus);
  return Object.assign(load(sourceOf(field), type, index, truth(graph, true), NOWHERE), { name: field.name });
}

export const coordinatesIn = (field: Field, index: Expr): Expr[] =>
  field.axes.map((_, i) => sum(index.graph, polynomialOf(index).coefficientOf(pitchOf(index, i))));

const movedTo = ({ field, coordinates }: FieldRead) =>
  substitution(field.axes.map((along, i) => [along, at(coordinates, i)]));

function maskOf(read: FieldRead): Expr[] {
  const { field, coordinates } = read;
  if (!field.mask) return [];
  return [...field.axes.flatMap((along, i) => isWithin(along, at(coordinates, i))), ...field.mask.map(movedTo(read))];
}

export const valueOf = (read: FieldRead): Expr => masked(maskOf(read), movedTo(read)(read.field.value));

/** Conditions without each of which a derivative is zero, given those of its leaves. A zero derivative wins in a product. */
export function zeroUnless(ofLeaf: (expr: Expr) => readonly Expr[] | undefined): (expr: Expr) => readonly Expr[] {
  const known = new Map<Expr, readonly Expr[]>();
  function find(expr: Expr): readonly Expr[] {
    const [test, chosen, other] = operandsIf(expr, 'select') ?? [];
    if (test && chosen && other) return isLiteral(other, 0) ? [...conjunctsOf(test), ...of(chosen)] : [];
    if (operandsIf(expr, 'add', 'sub')) return commonTo(expr.operands.map(of));
    const derivative =
      operandsIf(expr, 'scale', 'times')?.[1] ?? operandsIf(expr, 'over', 'strictly_over', 'neg', 'convert')?.[0];
    return derivative ? of(derivative) : [];
  }
  function of(expr: Expr): readonly Expr[] {
    const conditions = known.get(expr) ?? ofLeaf(expr) ?? find(expr);
    known.set(expr, conditions);
    return conditions;
  }
  return of;
}

/** More would take long to compile, and be no faster than the adjoint's atomics. */
const MAX_INLINED = 3000;

export class Fields {
  private readonly names = new Set<string>();
  private readonly bySource = new Map<string, Field>();

  /** Each comes after those that it reads, if they were added in that order. */
  get all(): Field[] {
    return [...this.bySource.values()];
  }

  add(field: Field): Field {
    return this.replace({ ...field, name: takeName(this.names, field.name) });
  }

  replace(field: Field): Field {
    this.bySource.set(`field ${field.name}`, field);
    return field;
  }

  readIn(expr: Expr): FieldRead | undefined {
    const field = expr.kind === 'load' && expr.source.kind === 'scratch' && this.bySource.get(expr.source.name);
    return field ? { field, coordinates: coordinatesIn(field, at(expr.operands, 0)) } : undefined;
  }

  readsIn(roots: readonly Expr[]): Expr[] {
    return this.bySource.size > 0 ? reachable(roots).filter((expr) => this.readIn(expr)) : [];
  }

  /** Writes out each read, apart from those that it `keeps`. */
  inlining(keeps: (read: FieldRead) => boolean = () => false): Rewriter {
    const inline = rewriter((expr, rewrite) => {
      const read = this.readIn(expr);
      return read && (keeps(read) ? expr : rewrite(valueOf(read)));
    });
    return (expr) => {
      const result = this.bySource.size > 0 ? inline(expr) : expr;
      if (result !== expr && reachable([result]).filter(({ isArithmetic }) => !isArithmetic).length > MAX_INLINED)
        giveUp('its stencils of stencils have too many taps');
      return result;
    };
  }

  /** Those of a derivative's conditions that the masks of the fields in it do not already see to. */
  stillNeeded(conditions: readonly Expr[], derivative: Expr): Expr[] {
    const settled = withinExtents();
    const conjunctsIn = (some: readonly Expr[]) => some.flatMap((each) => conjunctsOf(settled(each)));
    const implied = zeroUnless((expr) => {
      const read = this.readIn(expr);
      return read && conjunctsIn(maskOf(read));
    })(derivative);
    return conjunctsOf(all(derivative.graph, without(conjunctsIn(conditions), implied)));
  }
}

import { isFloat, lookup, usageError, sharedBytesParameter, sizeOf, type Func, type Parameter } from '@kerngrad/ir';
import { decode } from './data/bytes';
import { fillMemory, findOmissions, givenBy, type FillOptions } from './data/fill';
import { layOutMemory, namesFor, Omissions, type Block, type Column, type Memory, type State } from './data/memory';
import { hasGradient } from './pullback/data';
import type { Executable } from './run/build';
import type { Shape } from './run/program';
import { Arguments, shapeOf } from './spec/arguments';
import type { Spec } from './spec/spec';
import { RESULT, type Subject } from './subject';

/** A subject with a spec applied to it: all that a launch needs but the values. */
export interface Setup {
  readonly subject: Subject;
  readonly spec: Spec;
  readonly args: Arguments;
  readonly shape: Shape;
  readonly memory: Memory;
  /** The columns that have derivatives. */
  readonly active: readonly Column[];
}

const shadowParameter = (func: Func | undefined, variable: string): Parameter | undefined =>
  func?.params.find((param) => param.shadow?.of === variable);

function isActive(column: Column, { tangent, adjoint }: Subject, memory: Memory): boolean {
  const { variable } = column.block;
  const param = shadowParameter(adjoint ?? tangent, variable);
  const isPicked = param?.shadow?.fields.some((path) => path.every((field, i) => column.fields[i] === field));
  // A struct whose adjoint is passed by value is active only through its pointers.
  const isCopy =
    adjoint && param?.passing === 'copy' && variable !== RESULT && memory.variables.get(variable) === column.block;
  return isFloat(column.type) && isPicked === true && !isCopy && column.block.count > 0;
}

/** A length, `null` or `&x` for what is no array would otherwise be ignored. */
function rejectMisplacedArrays({ blocks, columns, variables }: Memory, args: Arguments): void {
  const isArray = (block: Block) => block.count !== 1 || variables.get(block.variable) !== block;
  const arrays = new Set(blocks.filter(isArray).map((block) => block.name));
  for (const name of columns.flatMap(namesFor).filter((each) => !arrays.has(each))) {
    const argument = args.get(name);
    const length = argument?.kind === 'fill' ? argument.length?.(args.scalar) : undefined;
    if (argument?.kind === 'null' || argument?.kind === 'alias' || (length ?? 1) !== 1) {
      usageError(
        `${name} is not an array whose length can be chosen`,
        `give only its values, as in --arg ${name}=1..2`,
      );
    }
  }
}

/** Stops with all that the spec lacks, before anything is compiled. */
export function setUp(subject: Subject, spec: Spec): Setup {
  const args = new Arguments(spec.args);
  const omissions = new Omissions();
  const { primal } = subject;
  if (primal.kind === 'kernel' && spec.grid === undefined) omissions.add('a grid', '--grid 1');
  if (primal.kind === 'kernel' && spec.block === undefined) omissions.add('a block', '--block 128');
  const companion = subject.adjoint ?? subject.tangent;
  if (companion && sharedBytesParameter(companion) && spec.sharedBytes === undefined) {
    omissions.add('the size of its dynamic shared memory', '--shared-bytes 1024');
  }
  const memory = layOutMemory(subject, args, omissions);
  rejectMisplacedArrays(memory, args);
  findOmissions(subject, memory, args, omissions);
  omissions.report(subject);
  const active = memory.columns.filter((column) => isActive(column, subject, memory));
  // Several threads would race for a device function's one set of arguments.
  const shape = shapeOf(primal.kind === 'kernel' ? spec : { ...spec, grid: '1', block: '1' }, args);
  return { subject, spec, args, shape, memory, active };
}

/** Every name that a spec can give values for. */
export const argumentNames = ({ memory }: Setup): string[] => [
  ...memory.blocks.map((block) => block.name),
  ...memory.columns.flatMap(namesFor),
  ...memory.blockless,
];

/** The active columns whose entry values matter: all but the result's. */
export const independentsOf = ({ active }: Setup): Column[] =>
  active.filter((column) => column.block.variable !== RESULT);

/** Whether the companions say that the primal may write the column. */
export function isDeclaredOutput({ subject }: Setup, { block }: Column): boolean {
  const use = shadowParameter(subject.adjoint ?? subject.tangent, block.variable)?.shadow?.use;
  return block.writable && (use !== 'reads' || block.variable === RESULT);
}

/** Whether the adjoint leaves the column's seeds in place of its gradient, as a pullback does outside `--wrt`. */
export function keepsSeeds({ subject, memory }: Setup, column: Column): boolean {
  if (subject.pullback) return !hasGradient(memory, subject.pullback, column);
  const kept = shadowParameter(subject.adjoint, column.block.variable)?.shadow?.kept ?? [];
  return kept.some((path) => path.every((field, i) => column.fields[i] === field));
}

/** Random inputs. A global that the spec does not mention keeps its initialiser, if it has one. */
export async function drawInputs(
  setup: Setup,
  executable: Executable,
  seed: string,
  periodic: boolean,
  end?: FillOptions['end'],
): Promise<State> {
  const inputs = new Map(fillMemory(setup.memory, { args: setup.args, seed, periodic, end }));
  for (const { name, type } of setup.subject.globals) {
    const index = executable.catalogue.globals.findIndex((global) => global.name === name);
    const bytes = await executable.program.readGlobal(index, sizeOf(type));
    if (bytes.every((byte) => byte === 0)) continue;
    const { columns, element } = lookup(setup.memory.variables, name);
    for (const column of columns) if (!givenBy(column, setup.args)) inputs.set(column, decode(column, element, bytes));
  }
  return inputs;
}

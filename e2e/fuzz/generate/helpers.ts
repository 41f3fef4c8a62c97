import { indent, writeStatements } from './control';
import { contextOf } from './expressions';
import { emptyScope, type Helper, type HelperParameter, type Scope, type Storage, type Traits } from './scope';
import { createDice, type Node } from './tree';

const HELPER_PARAMETERS: Record<HelperParameter, readonly [type: string, kind?: Storage['kind']]> = {
  value: ['real', 'scalar'],
  reference: ['real&', 'scalar'],
  window: ['real*', 'window'],
  'constant window': ['const real*', 'window'],
  struct: ['Body&', 'struct'],
  'struct copy': ['Body', 'struct'],
  'constant reference': ['const real&', 'scalar'],
  count: ['int'],
};

/** A device function, and its lines. */
export function writeHelper(node: Node, earlier: readonly Helper[], traits: Traits): [Helper, string[]] {
  const dice = createDice(node.seed);
  const extra = () =>
    dice.pick<HelperParameter>(
      'value',
      'reference',
      'reference',
      'window',
      'constant window',
      'struct',
      'struct copy',
      'constant reference',
      'count',
    );
  const parameters: HelperParameter[] = ['value', ...Array.from({ length: dice.below(4) }, extra)];
  const returnsValue = dice.chance(0.6) || !parameters.some((kind) => kind === 'reference' || kind === 'window');
  const scope: Scope = { ...emptyScope(traits, earlier, false), within: returnsValue ? 'function' : 'procedure' };
  const isTemplate = dice.chance(0.25);
  if (isTemplate) scope.counters.push({ id: 8, text: 'N', max: 3, uniform: false });
  if (dice.chance(0.15)) scope.storage.push({ id: 8, text: 'gains', kind: 'window', writable: false });
  const declarations = parameters.map((parameter, id) => {
    const [type, kind] = HELPER_PARAMETERS[parameter];
    const text = scope.newName('q');
    if (kind) scope.storage.push({ id, text, kind, writable: !type.startsWith('const') });
    else scope.counters.push({ id, text, max: 7, uniform: false, writable: true });
    return `${isTemplate ? type.replace('real', 'T') : type} ${text}`;
  });
  const text = `helper${earlier.length}`;
  const lines = writeStatements(node.bodies[0] ?? [], scope);
  if (returnsValue) lines.push(`return ${contextOf(node, scope).operand(0)};`);
  const header = `${isTemplate ? 'template <class T, int N> ' : ''}__device__ ${returnsValue ? 'real' : 'void'} ${text}(${declarations.join(', ')}) {`;
  return [{ id: node.seed, text, parameters, returnsValue, isTemplate }, [header, ...indent(lines), '}']];
}

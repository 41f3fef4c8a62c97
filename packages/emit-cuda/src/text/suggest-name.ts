import { first, isOperator, second } from '../expressions';
import type { Expr } from '../syntax';

const SHADOW_SUFFIX = /_[bd]\d*$/;
const RELATIONS: Readonly<Record<string, string>> = {
  '<': 'below',
  '<=': 'up_to',
  '>': 'above',
  '>=': 'from',
  '==': 'is',
  '!=': 'is_not',
};

/** A variable's name in the source, or a whole number. One that would look like a shadow's suffix is no help. */
function wordFor(expr: Expr): string | undefined {
  if (expr.kind === 'cast') return wordFor(first(expr));
  const word =
    expr.kind === 'variable'
      ? expr.variable.hint
      : expr.kind === 'atom'
        ? /^(\d+)(\.0)?[fulL]*$/.exec(expr.text)?.[1]
        : undefined;
  return word === 'b' || word === 'd' ? undefined : word;
}

/** `i` for `x[i]`, and `1` for `x[3 * i + 1]`. */
function wordForIndex(index: Expr): string {
  if (isOperator(index, 'infix', '*') && first(index).kind === 'atom') return '0';
  const isComponent =
    isOperator(index, 'infix', '+') && isOperator(first(index), 'infix', '*') && second(index).kind === 'atom';
  return wordFor(isComponent ? second(index) : index) ?? 'at';
}

/** After what is read at an address: `conic_x_d` for `batch_d[j].conic.x`. */
function nameForPlace(address: Expr): string | undefined {
  const fields: string[] = [];
  const indices: string[] = [];
  let root = address;
  for (; ['member', 'offset', 'element', 'address', 'load'].includes(root.kind); root = first(root)) {
    if (root.kind === 'member') fields.unshift(root.field);
    else if (root.operands.length === 2) indices.unshift(wordForIndex(second(root)));
  }
  const name =
    root.kind === 'variable' ? root.variable.hint : root.kind === 'atom' ? /\w+$/.exec(root.text)?.[0] : undefined;
  if (name === undefined) return undefined;
  const stem = name.replace(SHADOW_SUFFIX, '');
  const suffix = SHADOW_SUFFIX.exec(name)?.[0] ?? '';
  if (fields.length) return (fields.join('').length > 1 ? fields : [stem, ...fields]).join('_') + suffix;
  return (
    [stem, ...(indices.length ? new Set(indices) : [address.kind === 'address' ? 'value' : '0'])].join('_') + suffix
  );
}

function nameForOperation(operator: string, left: string, right: string): string | undefined {
  if (operator === '/' && left === '1') return `inv_${right}`;
  const relation = RELATIONS[operator];
  return relation === undefined || /^\d/.test(left) ? undefined : `${left}_${relation}_${right}`;
}

/** A name for a temporary, from what it holds: `x_i`, `sqrt_r2`, `inv_n`, `i_below_n`. */
export function suggestName(value: Expr): string | undefined {
  if (value.kind === 'load') return nameForPlace(first(value));
  if (value.kind === 'infix') {
    const [left, right] = value.operands.map(wordFor);
    return left === undefined || right === undefined ? undefined : nameForOperation(value.operator, left, right);
  }
  if (value.kind !== 'call') return undefined;
  if (value.callee.startsWith('kerngrad::take')) return nameForPlace(first(value));
  if (value.operands.length !== 1 || first(value).type.kind === 'pointer') return undefined;
  const argument = wordFor(first(value));
  const isPlainName = /^[a-z]\w*$/.test(value.callee);
  return argument !== undefined && isPlainName ? `${value.callee.replace(/(?<!er)f$/, '')}_${argument}` : undefined;
}

// Names for values, made from the names of what they are computed from.
import { at, isBool, isFloat, isInteger } from '@kerngrad/ir';
import { first, isOperator, sameExpr, second } from '../expressions';
import type { Expr, Variable } from '../syntax';
import { typeKey } from './types';

/** The name that a variable has so far. */
export type NameOf = (variable: Variable) => string | undefined;

/** A longer name is harder to read than the expression that it describes. */
const MAX_LENGTH = 26;
const SHADOW_SUFFIX = /(_[bd]\d*)+$/;

const OPERATORS: Readonly<Record<string, string>> = {
  '+': 'plus',
  '-': 'minus',
  '*': 'times',
  '/': 'over',
  '%': 'mod',
  '<': 'below',
  '<=': 'up_to',
  '>': 'above',
  '>=': 'at_least',
  '==': 'is',
  '!=': 'is_not',
  '&&': 'and',
  '||': 'or',
};

/** The usual words for an operator with a constant on its right, or on its left. */
const WITH_CONSTANT: Readonly<Record<string, (name: string) => string>> = {
  'x > 0': (x) => `${x}_is_positive`,
  'x < 0': (x) => `${x}_is_negative`,
  'x >= 0': (x) => `${x}_not_negative`,
  'x <= 0': (x) => `${x}_not_positive`,
  'x == 0': (x) => `${x}_is_zero`,
  'x != 0': (x) => `${x}_is_nonzero`,
  '1 / x': (x) => `inv_${x}`,
  '1 + x': (x) => `one_plus_${x}`,
  '1 - x': (x) => `one_minus_${x}`,
  '2 * x': (x) => `twice_${x}`,
  '0.5 * x': (x) => `half_${x}`,
};

/** The helpers of derivative arithmetic, by the operator that each stands for. */
const PRODUCTS: Readonly<Record<string, string>> = {
  times: '*',
  scale: '*',
  mul_rn: '*',
  over: '/',
  strictly_over: '/',
  divide: '/',
};

/** `expf` and `__expf`, but not `erf`, `modf` or a word such as `ring_of`. */
const FLOAT_FORM = /^_*([a-z\d]{3,})(?<!mod)f$/;

/** A function's name without its namespace and its template arguments. */
export const bareCallee = (callee: string): string =>
  /(\w+)(<.*>)?$/.exec(callee)?.[1]?.replace(FLOAT_FORM, '$1') ?? 'call';

/** The operator of an infix expression, or of the helper that stands for one. */
export function operatorOf(expr: Expr): string | undefined {
  if (expr.kind === 'infix') return expr.operator;
  return expr.kind === 'call' && !expr.target ? PRODUCTS[bareCallee(expr.callee)] : undefined;
}

export const withoutCasts = (expr: Expr): Expr => (expr.kind === 'cast' ? withoutCasts(first(expr)) : expr);

function numberIn(expr: Expr): string | undefined {
  const bare = withoutCasts(expr);
  if (isOperator(bare, 'prefix', '-')) return numberIn(first(bare))?.replace(/^/, '-');
  return bare.kind === 'atom' ? /^(\d[\d.e+-]*?)(\.0)?[fulL]*$/.exec(bare.text)?.[1] : undefined;
}

export function createDescriber(nameOf: NameOf) {
  /** A name or a whole number. One that would look like a shadow's suffix is no help. */
  function wordFor(expr: Expr): string | undefined {
    const bare = withoutCasts(expr);
    const word = bare.kind === 'variable' ? nameOf(bare.variable) : /^\d+$/.exec(numberIn(bare) ?? '')?.[0];
    return word === 'b' || word === 'd' ? undefined : word;
  }

  /** `i` for `x[i]`, and `1` for `x[3 * i + 1]`. */
  function wordForIndex(index: Expr): string {
    if (isOperator(index, 'infix', '*') && first(index).kind === 'atom') return '0';
    const isComponent =
      isOperator(index, 'infix', '+') && isOperator(first(index), 'infix', '*') && second(index).kind === 'atom';
    const word = wordFor(isComponent ? second(index) : index);
    return word === undefined || word.length > MAX_LENGTH / 3 ? 'value' : word;
  }

  /** The object that an address lies in, and the way from there. */
  function partsOf(address: Expr) {
    const fields: string[] = [];
    const indices: string[] = [];
    let root = address;
    for (; ['member', 'offset', 'element', 'address', 'load', 'cast'].includes(root.kind); root = first(root)) {
      if (root.kind === 'member') fields.unshift(root.field);
      else if (root.operands.length === 2) indices.unshift(wordForIndex(second(root)));
    }
    const name =
      root.kind === 'variable' ? nameOf(root.variable) : root.kind === 'atom' ? /\w+$/.exec(root.text)?.[0] : undefined;
    return {
      stem: name?.replace(SHADOW_SUFFIX, ''),
      suffix: SHADOW_SUFFIX.exec(name ?? '')?.[0] ?? '',
      fields,
      indices,
    };
  }

  /** After what is read at an address: `conic_x_d` for `batch_d[j].conic.x`. */
  function place(address: Expr): string | undefined {
    const { stem, suffix, fields, indices } = partsOf(address);
    if (stem === undefined) return undefined;
    if (fields.length) return (fields.join('').length > 1 ? fields : [stem, ...fields]).join('_') + suffix;
    const path = indices.length ? new Set(indices) : [address.kind === 'address' ? 'value' : '0'];
    return [stem, ...path].join('_') + suffix;
  }

  /** As part of a longer name, an element goes by the name of its array. */
  function operand(expr: Expr): string | undefined {
    const bare = withoutCasts(expr);
    if (bare.kind !== 'load') return bare.kind === 'variable' ? wordFor(bare) : describe(bare);
    const { stem, suffix, fields } = partsOf(first(bare));
    return fields.length ? place(first(bare)) : stem && stem + suffix;
  }

  function operation(operator: string, left: Expr, right: Expr): string | undefined {
    const [x, y] = [left, right].map(operand);
    const [leftNumber, rightNumber] = [left, right].map(numberIn);
    const varying = x ?? y;
    const pattern = `${leftNumber ?? 'x'} ${operator} ${rightNumber ?? 'x'}`;
    if (varying === undefined) return undefined;
    if (leftNumber !== undefined || rightNumber !== undefined) {
      const usual = WITH_CONSTANT[pattern]?.(varying) ?? (operator === '*' ? `scaled_${varying}` : undefined);
      const whole = wordFor(right);
      return usual ?? (x && whole && OPERATORS[operator] && `${x}_${OPERATORS[operator]}_${whole}`);
    }
    if (sameExpr(left, right)) {
      return { '*': `${varying}_squared`, '!=': `${varying}_is_nan` }[operator];
    }
    if (x && !wordFor(right) && operator === '<' && isInteger(left.type)) return `${x}_in_range`;
    return x && y && OPERATORS[operator] && `${x}_${OPERATORS[operator]}_${y}`;
  }

  function result(call: Expr & { readonly kind: 'call' }): string | undefined {
    const callee = bareCallee(call.callee);
    if (call.target) return undefined;
    if (/^take$|^atomic_exchange/.test(callee)) return place(first(call));
    if (callee === 'part_of') return operand(first(call))?.replace(/_vector$|$/, `_part_${wordForIndex(second(call))}`);
    if (/shfl|shuffle/.test(callee)) return operand(second(call))?.replace(/^/, 'other_') ?? 'other';
    if (call.operands.length !== 1 || first(call).type.kind === 'pointer') return undefined;
    const argument = operand(first(call));
    if (argument === undefined || callee === 'finite_or_nan') return argument;
    if (/2float$/.test(callee)) return argument.replace(/(_[bd]\d*)*$/, '_float$&');
    return `${callee}_${argument}`;
  }

  function anyLength(expr: Expr): string | undefined {
    const operator = operatorOf(expr);
    if (operator !== undefined) return operation(operator, first(expr), second(expr));
    switch (expr.kind) {
      case 'variable':
        return wordFor(expr);
      case 'atom':
        return /^[a-z]+[A-Z]\w+\.[xyz]$/.test(expr.text)
          ? expr.text.replace(/[A-Z]|\./g, (c) => `_${c.toLowerCase().replace('.', '')}`)
          : undefined;
      case 'load':
        return place(first(expr));
      case 'call':
        return result(expr);
      case 'prefix':
        return operand(first(expr))?.replace(/^/, isBool(expr.type) ? 'not_' : 'minus_');
      case 'conditional':
        if (isFloat(expr.type) && expr.operands.slice(1).every(numberIn)) return 'share';
        // A value that is zero where it is masked.
        return numberIn(at(expr.operands, 2)) === '0' ? anyLength(second(expr)) : undefined;
      case 'cast':
      case 'address':
        return anyLength(first(expr));
      case 'offset':
      case 'element':
      case 'member':
        return place(expr);
      case 'infix':
      case 'output':
        return undefined;
    }
  }

  /** A name from what an expression holds: `x_i`, `sqrt_r2`, `inv_n`, `x_minus_mean`. */
  function describe(expr: Expr): string | undefined {
    const name = anyLength(expr);
    return name !== undefined && (name.length <= MAX_LENGTH || expr.kind === 'load') ? name : undefined;
  }

  /** A converted copy needs a name apart from its original's. */
  function describeWhole(expr: Expr): string | undefined {
    const isCopy = expr.kind === 'cast' && withoutCasts(expr).kind === 'variable' && isFloat(expr.type);
    return isCopy ? describe(expr)?.replace(/(_[bd]\d*)*$/, `_${typeKey(expr.type)}$&`) : describe(expr);
  }

  return { describe: describeWhole, place, objectAt: (address: Expr) => partsOf(address).stem };
}

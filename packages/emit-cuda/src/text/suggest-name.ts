import { first, second } from '../expressions';
import type { Expr } from '../syntax';

const SHADOW_SUFFIX = /_[bd]\d*$/;

/** The variable that an address starts from, then each field and each simple index on the way. */
function wordsOf(address: Expr): (string | undefined)[] {
  if (address.kind === 'variable') return [address.variable.hint];
  if (address.kind === 'member') return [...wordsOf(first(address)), `.${address.field}`];
  if (address.kind === 'address') return wordsOf(first(address));
  if (address.kind !== 'offset' && address.kind !== 'element') return [undefined];
  const index = second(address);
  const word = index.kind === 'variable' ? index.variable.hint : index.kind === 'atom' ? index.text : undefined;
  // An index named b or d would make the name look like a shadow's.
  return [
    ...wordsOf(first(address)),
    /^(\d+|[a-ce-z]|[a-z]{2,4})$/.test(word ?? '') && word !== 'b' ? word : undefined,
  ];
}

/** A name for a temporary, from what it holds: `conic_x_d` for `batch_d[j].conic.x`, `sqrt_r2` for `sqrt(r2)`. */
export function suggestName(value: Expr): string | undefined {
  if (value.kind === 'call') {
    const [only, ...others] = value.operands;
    const argument = only?.kind === 'variable' && !others.length ? only.variable.hint : undefined;
    return argument !== undefined && /^[a-z]\w*$/.test(value.callee)
      ? `${value.callee.replace(/(?<!er)f$/, '')}_${argument}`
      : undefined;
  }
  if (value.kind !== 'load') return undefined;
  const [root, ...steps] = wordsOf(first(value));
  if (root === undefined || !steps.length) return undefined;
  const [stem, suffix] = [root.replace(SHADOW_SUFFIX, ''), SHADOW_SUFFIX.exec(root)?.[0] ?? ''];
  const fields = steps.flatMap((step) => (step?.startsWith('.') ? step.slice(1) : []));
  if (fields.length) return (fields.join('').length > 1 ? fields : [stem, ...fields]).join('_') + suffix;
  return steps.includes(undefined) ? undefined : [stem, ...steps].join('_') + suffix;
}

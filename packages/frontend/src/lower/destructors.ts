// The end of a local object's life: where its block ends, and at each jump out of that block.
import { int, refuse, type Operand } from '@kerngrad/ir';
import { classBody } from '../semantics/classes';
import { hasDestructor, ownDestructor, ownFields } from '../semantics/layout';
import { requireOverload } from '../semantics/overloads';
import { classType, spellType, unqualified, type CType } from '../semantics/types';
import type { Context, Lifetime } from './context';
import { markClass } from './initialize';
import { lvalue } from './values';

function destroy(cx: Context, type: CType, address: Operand): void {
  if (!hasDestructor(type)) return;
  if (type.kind === 'array')
    for (let i = (type.length ?? 0) - 1; i >= 0; i--) destroy(cx, type.element, cx.b.element(address, int(i)));
  if (type.kind !== 'class') return;
  const { info } = type;
  const { bases, syntax } = classBody(info);
  const own = ownDestructor(info);
  if (own) {
    markClass(cx, info, address);
    const request = { entities: [own], arguments: [], self: lvalue(unqualified(type), address), isQualified: true };
    cx.lower.callOverload(cx, requireOverload(request, `~${info.name}`, cx.b.location), request);
  }
  for (const field of syntax?.key === 'union' ? [] : ownFields(info).toReversed())
    destroy(cx, field.type, cx.b.member(address, field.name));
  for (const base of bases.toReversed()) destroy(cx, classType(base), address);
}

/** Destroys the objects of the blocks that lie inside `outer`, last first. */
export function endLifetimes(cx: Context, outer: Lifetime | undefined): void {
  for (let block = cx.lifetime; block && block !== outer; block = block.outer)
    for (const { type, address } of block.objects.toReversed()) destroy(cx, type, address);
}

/** Runs `work` as a block, whose scope is that of `outer`. */
export function inBlock(outer: Context, work: (cx: Context) => void): void {
  const cx = { ...outer, lifetime: { scope: outer.scope, objects: [], outer: outer.lifetime } };
  work(cx);
  endLifetimes(cx, outer.lifetime);
}

/** Has a local variable destroyed when its block is left. */
export function beginLifetime({ lifetime, scope, b }: Context, type: CType, address: Operand): void {
  if (!hasDestructor(type)) return;
  if (lifetime?.scope !== scope)
    refuse(
      b.location,
      `a '${spellType(type)}' has a destructor, so it must be declared directly in a block`,
      'Put braces round this statement or case, and declare it first in those.',
    );
  lifetime.objects.push(lvalue(type, address));
}

// A lambda is a struct of its captures with one method.
import { appendTo, invalid, refuse } from '@kerngrad/ir';
import { classBody } from '../semantics/classes';
import { lookupUnqualified } from '../semantics/lookup';
import { childScope, enclosing, type Scope } from '../semantics/scope';
import { classType, decayed, referenceType, unqualified, type ClassInfo } from '../semantics/types';
import { simpleName, type Capture, type Lambda } from '../syntax/ast';
import type { Context } from './context';
import { initialize } from './initialize';
import { lowerName, selfObject } from './names';
import { temporary, type Expr } from './values';

/** The names that the lambda mentions as they are now, since its body is lowered after later declarations. */
function snapshot(scope: Scope, mentions: ReadonlySet<string>): Scope {
  const outer = enclosing(scope, ({ kind }) => kind !== 'block');
  const copy = childScope(outer, { path: undefined, horizon: scope.horizon, inTemplate: scope.inTemplate });
  for (let block: Scope | undefined = scope; block && block !== outer; block = block.parent) {
    copy.directives.push(...block.directives);
    for (const [name, entities] of block.names) {
      if (
        !copy.names.has(name) &&
        (mentions.has(name) || entities.some(({ kind }) => kind === 'type' || kind === 'pack'))
      )
        copy.names.set(name, entities);
    }
  }
  return copy;
}

/** With a default capture, every variable that the lambda mentions; capturing one too many changes nothing. */
function capturesOf(cx: Context, { captures, mentions }: Lambda): Capture[] {
  const fallback = captures.find(({ name }) => name === undefined);
  const named = captures.filter((capture) => capture !== fallback);
  const implied = [...new Set([...mentions, 'this'])].flatMap((name) => {
    const [entity] = lookupUnqualified(cx.scope, name);
    const isOwn = entity?.kind === 'local' && (entity.frame === cx.frame || cx.frame.scratch);
    if (!isOwn || named.some((capture) => capture.name === name) || !fallback) return [];
    return [{ name, byReference: fallback.byReference || name === 'this' }];
  });
  return [...named, ...implied];
}

export function lowerLambda(cx: Context, lambda: Lambda): Expr {
  const { location } = lambda;
  for (const name of lambda.mentions) {
    const [entity] = lookupUnqualified(cx.scope, name);
    if (entity?.kind === 'pack' && entity.items.some(({ kind }) => kind === 'local') && lambda.captures.length > 0)
      refuse(location, `capturing the pack '${name}' is not supported`, 'Pass it as arguments.');
  }
  const captures = capturesOf(cx, lambda).flatMap(({ name = '', byReference, value }) => {
    const source = value
      ? cx.lower.expression(cx, value)
      : name === 'this'
        ? selfObject(cx)
        : lowerName(cx, simpleName(name, location));
    // Constants and shared variables need no capture.
    if (!value && (source.kind === 'value' || lookupUnqualified(cx.scope, name)[0]?.kind !== 'local')) return [];
    if (source.type.kind === 'void') invalid(location, `'${name}' has no value to capture`);
    const type = byReference ? referenceType(source.type) : value ? decayed(source.type) : unqualified(source.type);
    return [{ name: name === 'this' ? CAPTURED_THIS : name, type, source }];
  });
  const home = snapshot(cx.scope, lambda.mentions);
  const name = `lambda_${++cx.scope.program.serial}`;
  const info: ClassInfo = {
    name,
    spellable: false,
    home,
    location,
    define: () => undefined,
    captures: captures.map((each) => ({ name: each.name, type: each.type })),
  };
  const { scope } = classBody(info);
  const template = lambda.call.heads.length > 0 ? 'template' : 'none';
  const placed = { name: 'operator()', home: scope, scope, builtin: false, location: cx.b.location };
  appendTo(scope.names, 'operator()', {
    kind: 'function',
    ...placed,
    template,
    syntax: () => lambda.call,
    body: () => lambda.body,
  });
  const closure = temporary(cx, classType(info));
  for (const each of captures)
    initialize(cx, each.type, cx.b.member(closure.address, each.name), [each.source], 'direct');
  return closure;
}

/** The field in which a lambda keeps the object of the method around it. */
export const CAPTURED_THIS = 'captured_this';

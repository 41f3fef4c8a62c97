import { COMPONENTS, at, sizeOf, type Operand, type Support, type Type } from '@kerngrad/ir';
import type { Context } from '../lower/context';
import { construct } from '../lower/initialize';
import { value, type Expr } from '../lower/values';
import { fieldsOf, irType } from '../semantics/layout';
import { spellType, type CType } from '../semantics/types';
import component from './support/component.cuh';

const COMPONENT: Support = { name: 'component', code: component.trimEnd() };

/** The IR has no struct values, so a vector that a function returns is opaque until its components are taken out. */
export function callForVector(cx: Context, type: CType, call: (result: Type) => Operand): Expr {
  if (type.kind !== 'class') return value(type, call(irType(type)));
  const whole = call({ kind: 'opaque', name: spellType(type), bytes: sizeOf(irType(type)) });
  const items = fieldsOf(type.info).map((field, i) => {
    const spelling = `kerngrad::component<${i}>`;
    const spec = { kind: 'primitive', name: at(COMPONENTS, i), spelling, effect: 'none', support: COMPONENT } as const;
    return value(field.type, cx.b.value({ ...spec, operands: [whole] }, irType(field.type)));
  });
  return construct(cx, type, [{ kind: 'list', items, designators: [] }], 'direct');
}

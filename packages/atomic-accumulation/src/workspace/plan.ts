import { createBuilder, int, newValue, pointerTo, supportCall } from '@kerngrad/ir';
import type { Builder, Func, Operand, Parameter, Support, Type, Value } from '@kerngrad/ir';
import type { Extent } from './arrays';

export const SUMS_TYPE: Type = { kind: 'opaque', name: 'kerngrad::Sums', bytes: 32 };

/** Adds a call of a helper that takes the plan first. */
export type PlanCall = (support: Support, operands: readonly Operand[], name?: string) => void;

/** Collects the parts of a kernel's workspace, and the host code that sizes them for a launch. */
export function createPlanner(func: Func, extents: Iterable<Extent>) {
  const sums: Parameter[] = [];
  const steps: ((b: Builder, call: PlanCall) => void)[] = [];
  return {
    addStep: (step: (typeof steps)[number]): void => void steps.push(step),

    /** Returns the kernel's parameter for a new part. `size` is given the part's index. */
    addPart(array: string, size: (b: Builder, call: PlanCall, index: Operand) => void): Value {
      const index = int(sums.length);
      const name = `${array}_part`;
      const value = newValue(SUMS_TYPE, name);
      sums.push({ name, value, passing: 'value' });
      steps.push((b, call) => size(b, call, index));
      return value;
    },

    /** The kernel's parameters, with the parts last, and the function that plans them. */
    finish(): { readonly params: readonly Parameter[]; readonly plan: Func } {
      const value = newValue(pointerTo({ kind: 'opaque', name: `kerngrad::Plan<${sums.length}>`, bytes: 1 }), 'plan');
      const b = createBuilder(func.location);
      const call: PlanCall = (support, operands, name) =>
        void b.add(supportCall(support, 'unknown', [value, ...operands], name));
      const lengths = [...extents].flatMap(({ length }) => length ?? []);
      const plan: Func = {
        id: `${func.id}.plan`,
        name: `${func.name}_plan`,
        namespace: [],
        kind: 'device',
        params: [{ name: 'plan', value, passing: 'value' }, ...func.params, ...lengths],
        body: b.block(() => steps.forEach((step) => step(b, call))),
        location: func.location,
      };
      return { params: [...func.params, ...sums], plan };
    },
  };
}

export type Planner = ReturnType<typeof createPlanner>;

/** A kernel that was given the parts of its workspace. */
export interface Planned {
  readonly kernel: Func;
  readonly plan: Func;
}

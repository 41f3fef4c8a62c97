// A kernel of the backward. Its parameters are the arrays and the uniform values that its body turns out to use.
import { createBuilder, newValue, pointerTo, typeName } from '@kerngrad/ir';
import type { Builder, Func, Operand, Parameter, Type } from '@kerngrad/ir';
import { isUniform, type Axis, type Expr, type Source } from '../expressions/graph';
import { EXACT, extentOf, nameOfInput, nameOfSource } from '../expressions/nodes';
import { Lowering, type Environment } from './lowering';

export type Argument = { readonly expr: Expr } | { readonly source: Source; readonly type: Type };

export interface DeviceKernel {
  readonly func: Func;
  /** One for each parameter. */
  readonly arguments: readonly Argument[];
}

export const deviceKernel = (
  primal: Func,
  suffix: string,
  maxThreads: number,
  fill: (lowering: Lowering) => void,
): DeviceKernel => deviceKernelWith(primal, suffix, maxThreads, (b, environment) => fill(new Lowering(b, environment)));

export function deviceKernelWith(
  primal: Func,
  suffix: string,
  maxThreads: number,
  fill: (b: Builder, environment: Environment) => void,
): DeviceKernel {
  const captured = new Map<unknown, { parameter: Parameter; argument: Argument }>();
  function capture(key: unknown, wanted: string, type: Type, argument: Argument): Operand {
    const taken = new Set([...captured.values()].map(({ parameter }) => parameter.name));
    const base = wanted.replace(/\W+/g, '_');
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}${count}`;
    const parameter = {
      name,
      value: newValue(type, name),
      passing: 'value',
      restrict: type.kind === 'pointer',
    } as const;
    if (!captured.has(key)) captured.set(key, { parameter, argument });
    return captured.get(key)?.parameter.value ?? parameter.value;
  }

  const b = createBuilder(primal.location);
  const environment: Environment = {
    valueOf(expr) {
      if (expr.kind === 'input') return capture(expr, nameOfInput(expr.source), expr.type, { expr });
      return expr.kind === 'apply' && isUniform(expr)
        ? capture(expr, expr.name ?? 'size', expr.type, { expr })
        : undefined;
    },
    pointerTo(source, type) {
      if (source.kind === 'global')
        return b.convert(b.value({ kind: 'global', name: source.name }, source.type), pointerTo(type));
      const readOnly = source.kind !== 'gradient' && source.kind !== 'scratch';
      const key = `${source.kind} ${nameOfSource(source)} ${typeName(type)}`;
      return capture(key, nameOfSource(source), { ...pointerTo(type), readOnly }, { source, type });
    },
  };
  const body = b.block(() => fill(b, environment));
  const isArray = ({ argument }: { argument: Argument }) => Number('source' in argument);
  const parameters = [...captured.values()].sort((x, y) => isArray(x) - isArray(y));
  const func: Func = {
    id: `${primal.id}.pullback.${suffix}`,
    name: `${primal.name}_${suffix}`,
    namespace: primal.namespace,
    kind: 'kernel',
    params: parameters.map(({ parameter }) => parameter),
    body,
    location: primal.location,
    launchBounds: [maxThreads],
    companion: { mode: 'reverse', primal: primal.id, public: false },
  };
  return { func, arguments: parameters.map(({ argument }) => argument) };
}

/** Binds axes to the coordinates of a position, where the first axis changes fastest. */
export function bindCoordinates(
  lowering: Lowering,
  position: Operand,
  axes: readonly Axis[],
  names: readonly string[],
): void {
  const { b } = lowering;
  let rest = position;
  axes.forEach((along, i) => {
    const isLast = i === axes.length - 1;
    const extent = isLast ? undefined : lowering.value(extentOf(along), rest.type);
    const coordinate = extent ? b.binary('rem', rest, extent) : rest;
    lowering.bind(along, b.value({ kind: 'convert', operands: [coordinate] }, EXACT, names[i]));
    if (extent) rest = b.binary('div', rest, extent, 'rest');
  });
}

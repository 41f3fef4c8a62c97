import {
  VOID,
  at,
  functionById,
  invariant,
  lookup,
  operandOf,
  pointee,
  pointerTo,
  regionOf,
  resultOf,
  scalar,
  updatesOf,
  withName,
  zeroOf,
  type Alloc,
  type Call,
  type Location,
  type Loop,
  type Op,
  type Operand,
  type Region,
  type Type,
  type Value,
} from '@kerngrad/ir';
import { addressOf, atom, call, cast, pointerType, read } from '../expressions';
import { assign, newVariable, type Block, type Expr, type Statement, type Variable } from '../syntax';
import { literal, stringLiteral } from '../text/literals';
import { plainName } from '../text/types';
import { DYNAMIC_SHARED } from '../unit/support';
import type { Scope } from '../unit/unit';
import { planInlining } from './inlining';
import { coerce, computedAs, createTranslator } from './operations';
import { preferNames } from './prefer-names';
import { reroll } from './reroll';
import { sinkTests } from './sink-tests';

/** How a function's parameters are read, and where its yields go. */
export interface Boundary {
  readonly parameters: ReadonlyMap<Value, Expr>;
  /** Reference parameters that receive the yields, where there are several. */
  readonly outputs: readonly Variable[];
  /** The struct that the function builds and returns. */
  readonly returned: Variable | undefined;
}

const output = (variable: Variable, alsoRead: boolean): Expr => ({
  kind: 'output',
  variable,
  alsoRead,
  type: variable.type,
  operands: [],
});

/** Turns a function's SSA into statements, with one variable for each value that is not inlined. */
export function lowerBody(source: Region, boundary: Boundary, scope: Scope): Block {
  const { unit } = scope;
  const { body, isInlined, isUsed } = planInlining(preferNames(reroll(sinkTests(source))), unit.module);
  const expressions = new Map(boundary.parameters);
  const origins = new Map<Operand, Location>();
  const sharedByDeclaration = new Map<string, Variable>();
  const preamble: Statement[] = boundary.returned ? [{ kind: 'declare', target: boundary.returned }] : [];
  const { translate, access, atomic, invocation } = createTranslator(expressionOf, scope);

  function anyValue(type: Type): Expr {
    return type.kind === 'opaque' ? atom(`${plainName(type)}{}`, type) : literal(zeroOf(computedAs(type)), unit.use);
  }

  function expressionOf(operand: Operand): Expr {
    if (operand.kind === 'value') return lookup(expressions, operand);
    if (operand.kind === 'undefined') return anyValue(operand.type);
    return literal({ ...operand, type: computedAs(operand.type) }, unit.use);
  }

  function define(value: Value, type = computedAs(value.type)): Variable {
    const variable = newVariable(value.name, type, 'local');
    expressions.set(value, coerce(read(variable), computedAs(value.type)));
    return variable;
  }

  const set = (target: Variable, value: Expr, location?: Location) =>
    assign(target, coerce(value, target.type), location);

  function moveAll(targets: readonly Variable[], sources: readonly Operand[]): Statement[] {
    const moves = sources.flatMap((operand, i) =>
      operand.kind === 'undefined' ? [] : [set(at(targets, i), expressionOf(operand), origins.get(operand))],
    );
    return moves.length ? [{ kind: 'parallel', moves }] : [];
  }

  function allocate(op: Alloc): Statement[] {
    const result = resultOf(op);
    if (op.space === 'dynamic-shared') {
      const start = cast(atom(DYNAMIC_SHARED, pointerTo(scalar('unsigned char'))), result.type);
      return [assign(define(result), start)];
    }
    const known = op.declaration === undefined ? undefined : sharedByDeclaration.get(op.declaration);
    const target = known ?? newVariable(result.name, pointee(result), 'object');
    expressions.set(result, addressOf(read(target), pointerTo(target.type)));
    if (op.space === 'private') return [{ kind: 'declare', target, zeroed: op.zeroed, alignment: op.alignment }];
    if (op.declaration !== undefined) sharedByDeclaration.set(op.declaration, target);
    if (!known) preamble.push({ kind: 'declare', target, shared: true, alignment: op.alignment });
    return [];
  }

  function lowerLoop(op: Loop): Statement[] {
    const carried = op.params.map((param, i) => define(withName(param, param.name ?? resultOf(op, i).name)));
    carried.forEach((variable, i) => {
      for (const value of [at(op.params, i), resultOf(op, i)]) expressions.set(value, read(variable));
    });
    // A variable that starts undefined must still outlive an iteration.
    const unset = carried.filter((_, i) => operandOf(op, i).kind === 'undefined');
    const results = carried.filter((_, i) => isUsed(resultOf(op, i)));
    const start = moveAll(carried, op.operands);
    const head = lowerOps(regionOf(op));
    const condition = expressionOf(at(regionOf(op).yields, 0));
    const iteration = lowerRegion(regionOf(op, 1), carried);
    return [
      ...unset.map((target) => ({ kind: 'declare', target }) as const),
      ...start,
      {
        kind: 'loop',
        form: 'while',
        head,
        condition,
        body: iteration,
        step: [],
        carried,
        results,
        unroll: op.hints.unroll,
      },
    ];
  }

  function lowerUpdating(op: Op, updates: readonly number[]): Statement[] {
    const plain = translate(op);
    const copies = op.results.slice(-updates.length).map((value) => define(value));
    const operands = plain.operands.map((operand, i) => {
      const copy = copies[updates.indexOf(i)];
      return copy ? addressOf(output(copy, true), pointerTo(copy.type)) : operand;
    });
    invariant(plain.kind === 'call', 'a primitive that updates its operands is a call');
    const value = { ...plain, operands, effect: true };
    return [
      ...copies.map((copy, i) => set(copy, at(plain.operands, at(updates, i)))),
      op.results.length > updates.length ? assign(define(resultOf(op)), value) : { kind: 'evaluate', value },
    ];
  }

  function lowerCall(op: Call): Statement[] {
    const callee = functionById(unit.module, op.callee);
    const returned = callee.params.findIndex(({ passing }) => passing === 'result');
    if (callee.spelling !== undefined && returned >= 0) {
      return [{ kind: 'store', pointer: access(operandOf(op, returned), true), value: invocation(op), adds: false }];
    }
    if (op.results.length < 2) return lowerValue(op);
    const outputs = op.results.map((value, i) => output(define(value, at(callee.body.yields, i).type), false));
    if (!callee.cold) return [{ kind: 'evaluate', value: invocation(op, outputs) }];
    unit.use('results');
    return [{ kind: 'evaluate', value: call('kerngrad::unpack', [invocation(op), ...outputs], VOID, true) }];
  }

  function lowerValue(op: Op): Statement[] {
    const value = translate(op);
    const result = op.results[0];
    if (!result) return [{ kind: 'evaluate', value }];
    if (!isInlined(result)) return [set(define(result), value, op.location)];
    expressions.set(result, value);
    origins.set(result, op.location);
    return [];
  }

  function lowerOp(op: Op): Statement[] {
    switch (op.kind) {
      case 'alloc':
        return allocate(op);
      case 'store':
      case 'accumulate': {
        if (op.kind === 'accumulate' && op.sharing !== 'plain') {
          invariant(op.sharing === 'atomic', 'accumulation must be lowered before CUDA is printed');
          return [{ kind: 'evaluate', value: atomic({ operation: 'add' }, op.operands) }];
        }
        const pointer = access(operandOf(op), true);
        const value = coerce(expressionOf(operandOf(op, 1)), pointerType(pointer).to);
        return [{ kind: 'store', pointer, value, adds: op.kind === 'accumulate' }];
      }
      case 'trap': {
        const format = op.message === undefined ? undefined : `${op.message.trimEnd().replaceAll('%', '%%')}\n`;
        const report =
          format === undefined ? [] : [call(scope.callable('printf'), [atom(stringLiteral(format), VOID)], VOID, true)];
        return [...report, call('__trap', [], VOID, true)].map((value) => ({ kind: 'evaluate', value }));
      }
      case 'if': {
        const condition = expressionOf(operandOf(op));
        const results = op.results.map((value) => define(value));
        const then = lowerRegion(regionOf(op), results);
        const otherwise = lowerRegion(regionOf(op, 1), results);
        return [{ kind: 'if', condition, then, otherwise, results }];
      }
      case 'loop':
        return lowerLoop(op);
      case 'call':
        return lowerCall(op);
      case 'primitive':
      case 'intrinsic': {
        const updates = updatesOf(op);
        return updates?.length ? lowerUpdating(op, updates) : lowerValue(op);
      }
      default:
        return lowerValue(op);
    }
  }

  function lowerOps(region: Region): Statement[] {
    const statements: Statement[] = [];
    for (const op of region.ops) {
      for (const each of lowerOp(op)) statements.push(each.location ? each : { ...each, location: op.location });
    }
    return statements;
  }

  function lowerRegion(region: Region, targets: readonly Variable[]): Statement[] {
    return lowerOps(region).concat(moveAll(targets, region.yields));
  }

  const statements = lowerOps(body);
  const [yielded] = body.yields;
  if (boundary.outputs.length) statements.push(...moveAll(boundary.outputs, body.yields));
  else if (body.yields.length > 1)
    statements.push({
      kind: 'jump',
      word: 'return',
      value: call('kerngrad::results', body.yields.map(expressionOf), VOID),
    });
  else if (yielded)
    statements.push({ kind: 'jump', word: 'return', value: coerce(expressionOf(yielded), yielded.type) });
  else if (boundary.returned) statements.push({ kind: 'jump', word: 'return', value: read(boundary.returned) });
  return preamble.concat(statements);
}

import {
  at,
  functionById,
  invariant,
  lookup,
  operandOf,
  pointee,
  pointerTo,
  regionOf,
  resultOf,
  updatesOf,
  withName,
} from '@kerngrad/ir';
import type { Alloc, Call, Location, Loop, Module, Op, Operand, Region, Value } from '@kerngrad/ir';
import { addressOf, output, pointerType, read } from '../expressions';
import { assign, isVolatile, newVariable, type Block, type Expr, type Statement, type Variable } from '../syntax';
import type { SpacedPointer } from '../text/types';
import type { Boundary, DialectFor, Restrictions } from './dialect';
import { planInlining } from './inlining';
import { access, coerce, computedAs } from './operators';
import { preferNames } from './prefer-names';
import { reroll } from './reroll';
import { sinkTests } from './sink-tests';

/** Turns a function's SSA into statements, with one variable for each value that is not inlined. */
export function lowerBody(
  source: Region,
  boundary: Boundary,
  module: Module,
  dialectFor: DialectFor,
  restrictions: Restrictions,
): Block {
  const { body, isInlined, isUsed } = planInlining(preferNames(reroll(sinkTests(source))), module, restrictions);
  const expressions = new Map(boundary.parameters);
  const origins = new Map<Operand, Location>();
  const sharedByDeclaration = new Map<string, Variable>();
  const preamble: Statement[] = boundary.returned ? [{ kind: 'declare', target: boundary.returned }] : [];
  const dialect = dialectFor({ expressionOf, define });

  function expressionOf(operand: Operand): Expr {
    if (operand.kind === 'value') return lookup(expressions, operand);
    if (operand.kind === 'undefined') return dialect.anyValue(computedAs(operand.type));
    return dialect.literal({ ...operand, type: computedAs(operand.type) });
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
    invariant(op.space !== 'dynamic-shared', 'the dialect says where dynamic shared memory starts');
    const result = resultOf(op);
    const known = op.declaration === undefined ? undefined : sharedByDeclaration.get(op.declaration);
    const target = known ?? newVariable(result.name, pointee(result), 'object');
    const address: SpacedPointer = pointerType(result);
    expressions.set(result, addressOf(read(target), address.space ? address : pointerTo(target.type)));
    if (op.space === 'private') return [{ kind: 'declare', target, zeroed: op.zeroed, alignment: op.alignment }];
    if (op.declaration !== undefined) sharedByDeclaration.set(op.declaration, target);
    if (!known)
      preamble.push({ kind: 'declare', target, shared: true, volatile: isVolatile(result), alignment: op.alignment });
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
    const plain = dialect.expression(op);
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
    if (op.results.length < 2) return lowerValue(op);
    const { yields } = functionById(module, op.callee).body;
    const outputs = op.results.map((value, i) => output(define(value, at(yields, i).type), false));
    return [{ kind: 'evaluate', value: dialect.callWithOutputs(op, outputs) }];
  }

  function lowerValue(op: Op): Statement[] {
    const value = dialect.expression(op);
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
        invariant(
          op.kind === 'store' || op.sharing === 'plain',
          'the dialect writes atomic sums, and passes remove the rest',
        );
        const pointer = access(operandOf(op), true, expressionOf);
        const value = coerce(expressionOf(operandOf(op, 1)), pointerType(pointer).to);
        return [{ kind: 'store', pointer, value, adds: op.kind === 'accumulate' }];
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
      for (const each of dialect.statements(op) ?? lowerOp(op))
        statements.push(each.location ? each : { ...each, location: op.location });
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
    statements.push({ kind: 'jump', word: 'return', value: dialect.results(body.yields.map(expressionOf)) });
  else if (yielded)
    statements.push({ kind: 'jump', word: 'return', value: coerce(expressionOf(yielded), yielded.type) });
  else if (boundary.returned) statements.push({ kind: 'jump', word: 'return', value: read(boundary.returned) });
  return preamble.concat(statements);
}

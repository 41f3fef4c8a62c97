import {
  accessesByRoot,
  inside,
  isExternal,
  isReadBack,
  mayObserve,
  memoryOf,
  overlaps,
  waitsIn,
  type Access,
} from '@kerngrad/analysis';
import {
  BIT_CAST,
  allOps,
  at,
  carriedBy,
  equationOf,
  functionById,
  isBool,
  isFloat,
  isInteger,
  isValue,
  operandOf,
  unreachable,
} from '@kerngrad/ir';
import type { Call, Func, Intrinsic, Module, Op, Operand, Primitive } from '@kerngrad/ir';
import { variesWith, type Rule } from '@kerngrad/pipeline';
import { encodingsIn } from './fixed-point';
import { createGraph, type Graph, type Node } from './graph';
import { isOfFloat, readsOwnIntegers } from './own-integers';
import { isDraw, linkDraw } from './random';
import { linkSearch } from './searches';

/** Integers that hold a float's bits carry its derivative with them, where we cannot follow. */
const exposesBits = ({ name }: Primitive | Intrinsic) => name === BIT_CAST;

export interface Flow {
  /** Its nodes are values, accesses of memory, and root-finding loops. */
  readonly graph: Graph;
  readonly accesses: readonly Access[];
}

/** The parameters, and the paths read through pointer parameters, on which one result of a function depends. */
type Dependence = readonly { readonly index: number; readonly path?: readonly string[] }[];

const carriesData = (operand: Operand) => isValue(operand) && operand.type.kind !== 'pointer' && !isBool(operand.type);

/** Builds the flow of derivatives through each function once. It does not depend on what is active. */
export function createFlows(module: Module, rules: ReadonlyMap<string, Rule>): (func: Func) => Flow {
  const flows = new Map<Func, Flow>();
  const summaries = new Map<Func, Dependence[]>();

  function flowOf(func: Func): Flow {
    const flow = flows.get(func) ?? build(func);
    flows.set(func, flow);
    return flow;
  }

  function summaryOf(func: Func): Dependence[] {
    const { graph, accesses } = flowOf(func);
    const indexOf = (value: Node) => func.params.findIndex((param) => param.value === value);
    const summary =
      summaries.get(func) ??
      func.body.yields.map((result) => {
        const sources = graph.upstream([result]);
        const values = func.params.flatMap(({ value }, index) => (sources.has(value) ? [{ index }] : []));
        const reads = accesses.filter((access) => sources.has(access) && access.place.root.space === 'parameter');
        const paths = new Map(
          reads.map(({ place: { root, path } }) => [
            [indexOf(root.value), ...path].join(),
            { index: indexOf(root.value), path },
          ]),
        );
        return [...values, ...paths.values()];
      });
    summaries.set(func, summary);
    return summary;
  }

  function build(func: Func): Flow {
    const memory = memoryOf(module, func);
    const isInProgramOrder = waitsIn(module, func).length === 0;
    const graph = createGraph();
    function link(from: Operand, to: Operand | undefined): void {
      if (to && carriesData(from) && carriesData(to)) graph.link(from, to);
    }

    function linkPrimitive(op: Primitive | Intrinsic): void {
      if (op.kind === 'primitive' && isDraw(op)) return linkDraw(op, link);
      const rule = op.kind === 'primitive' ? rules.get(op.name) : undefined;
      for (const result of op.results) {
        const passes = (operand: Operand, i: number) =>
          isInteger(result.type) ? exposesBits(op) || isInteger(operand.type) : !rule || variesWith(rule, i);
        for (const operand of op.operands.filter(passes)) link(operand, result);
      }
    }

    function linkCall(op: Call): void {
      summaryOf(functionById(module, op.callee)).forEach((dependence, i) => {
        for (const { index, path } of dependence) {
          const argument = operandOf(op, index);
          if (!path) link(argument, op.results[i]);
          const places = path ? memory.placesOf(argument).map((place) => inside(place, path)) : [];
          const reads = memory
            .accessesOf(op)
            .filter(({ pointer, place }) => pointer === argument && places.some((each) => overlaps(each, place)));
          for (const read of reads) graph.link(read, at(op.results, i));
        }
      });
    }

    function linkCarried(op: Op): void {
      for (const { param, init, next, result } of carriedBy(op)) {
        link(init, param);
        link(next, param);
        link(param, result);
      }
    }

    function linkValues(op: Op): void {
      switch (op.kind) {
        case 'primitive':
        case 'intrinsic':
          return linkPrimitive(op);
        case 'call':
          return linkCall(op);
        case 'if':
          return op.results.forEach((result, i) => op.regions.forEach(({ yields }) => link(at(yields, i), result)));
        case 'implicit':
          // A search that fails stays where it began, so active starting points call for the check that it converged.
          for (const param of op.params) link(equationOf(op).scale, param);
          return linkCarried(op);
        case 'loop':
          return linkCarried(op);
        case 'shuffle':
          return link(operandOf(op, 1), op.results[0]);
        case 'convert':
          if (isFloat(operandOf(op).type) && !op.results.some(({ type }) => isFloat(type))) return;
          return link(operandOf(op), op.results[0]);
        case 'unary':
        case 'binary':
        case 'select':
        case 'text':
        case 'builtin':
        case 'alloc':
        case 'global':
        case 'offset':
        case 'element':
        case 'member':
        case 'load':
        case 'store':
        case 'accumulate':
        case 'take':
        case 'atomic':
        case 'barrier':
        case 'vote':
        case 'scope':
        case 'leave':
        case 'trap':
        case 'input':
        case 'output':
        case 'linear':
        case 'sweep':
        case 'saved':
        case 'restore':
        case 'launch':
          return op.operands.forEach((operand) => link(operand, op.results[0]));
        default:
          return unreachable(op);
      }
    }

    function linkAccess(access: Access): void {
      const { op } = access;
      if (access.writes) for (const operand of op.operands.filter(carriesData)) graph.link(operand, access);
      if (access.reads && op.kind !== 'call')
        for (const result of op.results.filter(carriesData)) graph.link(access, result);
    }

    /** Local memory is followed by field, through one node each. Outside it, order decides what is refused. */
    function linkMemory(accesses: readonly Access[]): void {
      const writes = accesses.filter((each) => each.writes);
      const reads = accesses.filter((each) => each.reads);
      if (isInProgramOrder && accesses.some(({ place }) => isExternal(place))) {
        const seen = writes.filter((write) => write.reads || isReadBack(module, func, write.op));
        graph.linkWhere(seen, reads, (write, read) => mayObserve(module, func, write, read));
        return;
      }
      const parts = new Map(writes.map(({ place }) => [place.path.join(), { ...place }]));
      for (const write of writes) graph.link(write, parts.get(write.place.path.join()) ?? write);
      for (const read of reads) {
        if (readsOwnIntegers(module, func, read, accesses))
          for (const write of writes.filter((each) => !isOfFloat(each))) graph.link(write, read);
        else for (const part of parts.values()) if (overlaps(part, read.place)) graph.link(part, read);
      }
    }

    const ops = allOps(func.body);
    const accesses = memory.accessesIn(func.body);
    ops.forEach(linkValues);
    for (const { op, source } of encodingsIn(func)) link(source, op.results[0]);
    accesses.forEach(linkAccess);
    accessesByRoot(module, func).forEach(linkMemory);
    for (const op of ops) if (op.kind === 'loop') linkSearch(graph, memory, op);
    return { graph, accesses };
  }

  return flowOf;
}

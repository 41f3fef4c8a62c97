// Calls of CUDA's runtime, and of libraries that have rules.
import { at, refuse, unreachable, type LibraryRole, type LibraryRule } from '@kerngrad/ir';
import { skipBrackets } from '../syntax/tokens';
import type { Expression, Name } from '../syntax/ast';
import type { Context } from './context';
import { SUPPORT, type Edits } from './edits';
import { newNode, newValue, targetOf, unify, type Node, type Value } from './graph';
import { symbolNode } from './launches';
import { converted } from './objects';
import { noteParsed } from './round-trips';
import { noteBytes } from './sharing';
import { PLAIN, innermost, isAuto } from './types';
import { forbid, noteSite, redirect } from './values';

/** A call whose arguments are not yet evaluated. */
export interface NamedCall {
  readonly name: Name;
  readonly arguments: readonly Expression[];
}

export type Handler = (call: NamedCall, cx: Context) => Value;

/** An address. A cast of it is dropped if it leads to active numbers on the host, as their type must not get lost. */
export function addressIn(expression: Expression, cx: Context): Value {
  if (expression.kind === 'parenthesized') return addressIn(expression.inner, cx);
  const { location } = expression;
  if (expression.kind !== 'cast' || isAuto(expression.type))
    return converted(cx.walk.evaluate(expression, cx), cx, location);
  const inner = addressIn(expression.operand, cx);
  const start = cx.listing.indexOf(location);
  let end = expression.style === 'c' ? skipBrackets(cx.listing.tokens, start) : start;
  while (expression.style !== 'c' && cx.listing.text(end) !== '(') end++;
  cx.facts.changes.push({ nodes: [targetOf(inner.node)], make: (edits) => edits.replace([start, end], '') });
  return inner;
}

/** The memory at an address that is copied as bytes. */
export function typedBytesAt(
  expression: Expression,
  cx: Context,
): { node: Node; holdsIntegers: boolean; holdsNumbers: boolean } {
  const { type, node } = addressIn(expression, cx);
  const element = type.kind === 'pointer' || type.kind === 'sequence' ? type.to : type;
  const numbers = element.kind === 'sequence' && element.isBuiltIn ? innermost(element) : element;
  let memory = targetOf(node);
  if (numbers.kind === 'number')
    for (let part = element; part.kind === 'sequence'; part = part.to) memory = targetOf(memory);
  else {
    forbid(cx, memory, expression.location, {
      where: 'host',
      message: 'active data is copied to or from host memory whose type is not float or double',
      remedy: 'Copy arrays of numbers, through pointers of their own type. A wrapper can be a template.',
    });
  }
  return {
    node: memory,
    holdsIntegers: numbers.kind === 'plain' && numbers.text !== 'void',
    holdsNumbers: numbers.kind === 'number',
  };
}

export const bytesAt = (expression: Expression, cx: Context): Node => typedBytesAt(expression, cx).node;

function evaluateRest({ arguments: given }: NamedCall, from: number, cx: Context): Value {
  for (const argument of given.slice(from)) cx.walk.evaluate(argument, cx);
  return newValue(PLAIN);
}

function argumentOf({ name, arguments: given }: NamedCall, index: number): Expression {
  return given[index] ?? refuse(name.location, `'${name.text}' has too few arguments`, 'Write them all out.');
}

function symbolOf(call: NamedCall, index: number, cx: Context): Node {
  const expression = argumentOf(call, index);
  const isVariable =
    expression.kind === 'name' &&
    !cx.locals.has(expression.name.text) &&
    cx.all.variables.has(expression.name.last.identifier);
  if (!isVariable)
    refuse(
      expression.location,
      `cannot tell which variable '${call.name.text}' is given`,
      'Name the variable in the call.',
    );
  return symbolNode(expression.name.last.identifier, cx, expression.location);
}

function copy(to: Node, from: Node, call: NamedCall, replacement: string, cx: Context): Value {
  const { location } = call.name;
  const kinds = call.arguments.flatMap((each) => (each.kind === 'name' ? each.name.text : []));
  const [, source, target] =
    kinds.map((text) => /^(?:cuda|hip)Memcpy(Host|Device)To(Host|Device)$/.exec(text)).find(Boolean) ?? [];
  for (const [node, side] of [
    [from, source],
    [to, target],
  ] as const) {
    (!side ? cx.facts.onEither : side === 'Host' ? cx.facts.onHost : cx.facts.onDevice).push({ node, location });
  }
  cx.facts.flows.push([from, to]);
  noteBytes([from, to], call.arguments[2], cx);
  redirect(call.name, replacement, cx);
  noteSite(call.name, call.name.last.identifier, [to, from], cx);
  return evaluateRest(call, 2, cx);
}

function destinationOf(call: NamedCall, cx: Context): Node {
  const { node, holdsNumbers } = typedBytesAt(argumentOf(call, 0), cx);
  if (!holdsNumbers) cx.facts.flags.push(node);
  return node;
}

/** Bytes that become numbers on the device may have been read as text. */
function sourceOf(call: NamedCall, cx: Context): Node {
  const { node, holdsIntegers } = typedBytesAt(argumentOf(call, 1), cx);
  if (holdsIntegers) noteParsed([node], () => cx.listing.rangeOfCall(call.name), cx, call.name.location);
  return node;
}

const memcpy: Handler = (call, cx) => copy(bytesAt(argumentOf(call, 0), cx), sourceOf(call, cx), call, 'copy', cx);
const toSymbol: Handler = (call, cx) => copy(symbolOf(call, 0, cx), sourceOf(call, cx), call, 'copy_to_symbol', cx);
const fromSymbol: Handler = (call, cx) =>
  copy(destinationOf(call, cx), symbolOf(call, 1, cx), call, 'copy_from_symbol', cx);

/** The memory that the first argument points at, through this many pointers. */
function memoryOf(call: NamedCall, pointers: number, cx: Context): Node {
  let { node } = addressIn(argumentOf(call, 0), cx);
  for (let i = 0; i < pointers; i++) node = targetOf(node);
  return node;
}

const onDevice =
  (replacement: string, pointers: number): Handler =>
  (call, cx) => {
    const node = memoryOf(call, pointers, cx);
    cx.facts.onDevice.push({ node, location: call.name.location });
    redirect(call.name, replacement, cx);
    if (pointers === 2) cx.facts.allocated.push(node);
    if (replacement === 'fill') cx.facts.cleared.push(node);
    if (replacement === 'fill') noteSite(call.name, call.name.last.identifier, [node], cx);
    return evaluateRest(call, 1, cx);
  };

const pinned: Handler = (call, cx) => {
  const node = memoryOf(call, 2, cx);
  cx.facts.onHost.push({ node, location: call.name.location });
  redirect(call.name, 'new_pinned', cx, [node]);
  return evaluateRest(call, 1, cx);
};

const harmless: Handler = (call, cx) => evaluateRest(call, 0, cx);

/** It is given a kernel, and only asks about it or sets what a launch sets anyway. */
const aboutKernel: Handler = () => newValue(PLAIN);

const unsupported =
  (remedy: string): Handler =>
  ({ name }) =>
    refuse(name.location, `'${name.text}' is not supported in a host function`, remedy);

const BY_HAND = 'Launch the kernels with <<<...>>>.';

/** These change device memory, so every call of one must be recorded. */
export const RECORDED_CALLS: Readonly<Record<string, Handler>> = {
  cudaMalloc: onDevice('allocate', 2),
  cudaMallocAsync: onDevice('allocate', 2),
  cudaMallocManaged: onDevice('allocate_managed', 2),
  cudaFree: onDevice('release', 1),
  cudaFreeAsync: onDevice('release', 1),
  cudaMemset: onDevice('fill', 1),
  cudaMemsetAsync: onDevice('fill', 1),
  cudaMemcpy: memcpy,
  cudaMemcpyAsync: memcpy,
  cudaMemcpyToSymbol: toSymbol,
  cudaMemcpyToSymbolAsync: toSymbol,
  cudaMemcpyFromSymbol: fromSymbol,
  cudaMemcpyFromSymbolAsync: fromSymbol,
  cudaGetSymbolAddress(call, cx) {
    unify(memoryOf(call, 2, cx), symbolOf(call, 1, cx));
    redirect(call.name, 'symbol_address', cx);
    return newValue(PLAIN);
  },
};

export const RUNTIME_CALLS: Readonly<Record<string, Handler>> = {
  ...RECORDED_CALLS,
  cudaMallocHost: pinned,
  cudaHostAlloc: pinned,
  cudaFreeHost(call, cx) {
    const node = memoryOf(call, 1, cx);
    cx.facts.released.push({ node, location: call.name.location });
    redirect(call.name, 'free_pinned', cx, [node]);
    return newValue(PLAIN);
  },
  cudaHostRegister: harmless,
  cudaHostUnregister: harmless,
  cudaMemAdvise: harmless,
  cudaMemPrefetchAsync: harmless,
  cudaFuncSetAttribute: aboutKernel,
  cudaFuncSetCacheConfig: aboutKernel,
  cudaFuncGetAttributes: aboutKernel,
  cudaOccupancyMaxPotentialBlockSize: aboutKernel,
  cudaOccupancyMaxActiveBlocksPerMultiprocessor: aboutKernel,
  cudaSetDevice(call, cx) {
    redirect(call.name, 'set_device', cx);
    return evaluateRest(call, 0, cx);
  },
  cudaDeviceReset: unsupported('Reset the device after the companion has returned.'),
  cudaLaunchKernel: unsupported(BY_HAND),
  cudaLaunchCooperativeKernel: unsupported(BY_HAND),
  cudaLaunchHostFunc: unsupported('Call the function after cudaStreamSynchronize.'),
  cudaStreamAddCallback: unsupported('Call the function after cudaStreamSynchronize.'),
  cudaStreamBeginCapture: unsupported(BY_HAND),
  cudaGraphLaunch: unsupported(BY_HAND),
  // The rules for MPI change what a message holds, so no other function may see one.
  ...Object.fromEntries(
    'Ssend Bsend Rsend Issend Ibsend Irsend Sendrecv_replace Send_init Recv_init Probe Iprobe Mprobe Improbe Test Testall Testany Testsome Waitany Waitsome Request_free Cancel'
      .split(' ')
      .map((name) => [
        `MPI_${name}`,
        unsupported('Use MPI_Send, MPI_Recv, MPI_Sendrecv, or MPI_Isend and MPI_Irecv with MPI_Wait or MPI_Waitall.'),
      ]),
  ),
};

function connect(role: LibraryRole, argument: Expression, inside: Node, cx: Context): Node[] {
  const { facts } = cx;
  const { location } = argument;
  switch (role) {
    case 'other': {
      const { type } = cx.walk.evaluate(argument, cx);
      // A literal never changes, and may be a null pointer.
      const isFixed =
        argument.kind === 'literal' || (argument.kind === 'name' && /^(NULL|nullptr)$/.test(argument.name.text));
      const make = (edits: Edits) => {
        if (facts.roots.size > 0) edits.wrap(cx.listing.rangeOfArgument(argument), `${SUPPORT}::noted(`, ')');
      };
      if (!isFixed && /^(plain|number|unknown)$/.test(type.kind)) facts.changes.push({ make });
      return [];
    }
    case 'in':
    case 'out':
    case 'inout': {
      const node = targetOf(converted(cx.walk.evaluate(argument, cx), cx, location).node);
      facts.onDevice.push({ node, location });
      if (role !== 'out') facts.flows.push([node, inside]);
      if (role !== 'in') facts.flows.push([inside, node]);
      return [node];
    }
    case 'scalar-in':
    case 'scalar-out': {
      const node = bytesAt(argument, cx);
      facts.flows.push(role === 'scalar-in' ? [node, inside] : [inside, node]);
      return [node];
    }
    case 'sent':
    case 'received': {
      const { node, holdsIntegers } = typedBytesAt(argument, cx);
      facts.flows.push([node, facts.network]);
      facts.spanned.push(node);
      if (role === 'received' && !holdsIntegers) facts.flows.push([facts.network, node]);
      return [node];
    }
    case 'described':
    case 'descriptor': {
      const value = converted(cx.walk.evaluate(argument, cx), cx, location);
      const node = role === 'described' ? targetOf(value.node) : inside;
      if (role === 'described') facts.onDevice.push({ node, location });
      facts.flows.push([node, facts.described], [facts.described, node]);
      return role === 'described' ? [] : [node];
    }
    default:
      return unreachable({ kind: role } as never);
  }
}

export function callLibrary(rule: LibraryRule, call: NamedCall, cx: Context): Value {
  const { name } = call;
  if (call.arguments.length !== rule.parameters.length)
    refuse(
      name.location,
      `the rule for '${name.text}' has ${rule.parameters.length} parameters`,
      'Call it with as many.',
    );
  const inside = newNode();
  const nodes = rule.parameters.flatMap((role, i) => connect(role, at(call.arguments, i), inside, cx));
  cx.facts.libraries.add(rule);
  cx.facts.computations.push(name.location);
  redirect(name, `::${rule.replacement}`, cx);
  if (nodes.length > 0) noteSite(name, rule.name, nodes, cx);
  return newValue(PLAIN);
}

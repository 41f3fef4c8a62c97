// A custom derivative's functions run on copies, and more or less often than the source says. This keeps that unseen.
import { calleesFirst, isCollective } from '@kerngrad/analysis';
import {
  allOps,
  at,
  definitions,
  forEachUse,
  functionById,
  holdsFloat,
  isValue,
  leavesOf,
  operandOf,
  refuse,
  shownName,
} from '@kerngrad/ir';
import type { Func, Module, Op, Operand, Type } from '@kerngrad/ir';
import { inputCells, outputCells } from './jacobian';
import { signatureOf } from './signatures';

const MAX_NUMBERS = 64;

const isWritablePointer = (type: Type) => type.kind === 'pointer' && !type.readOnly;

function effectOf(module: Module, op: Op): string | undefined {
  const isAtomic = op.kind === 'atomic' || op.kind === 'accumulate';
  if (isAtomic || isCollective(op) || (op.kind === 'alloc' && op.space !== 'private'))
    return 'cooperate with other threads';
  if (op.kind === 'primitive' && op.effect !== 'none') return `call '${shownName(op)}'`;
  const isConstant = (name: string) => module.globals.some((each) => each.name === name && each.space === 'constant');
  return op.kind === 'global' && !isConstant(op.name) ? `use the __device__ variable '${op.name}'` : undefined;
}

export function checkFunctions(module: Module, primal: Func, companions: readonly Func[]): void {
  const signature = signatureOf(primal);
  const stop = (problem: string, remedy: string) =>
    refuse(primal.location, `'${primal.name}' cannot have a custom derivative, since ${problem}`, remedy);
  for (const { name, type, writable } of signature.slots) {
    const pointers = leavesOf(type).flatMap((leaf) => (leaf.type.kind === 'pointer' ? leaf.type : []));
    if (
      pointers.some(
        (pointer) => isWritablePointer(pointer) || leavesOf(pointer.to).some((leaf) => isWritablePointer(leaf.type)),
      )
    )
      stop(`it can write through '${name}'`, 'Use a pointer to const for an input, and a reference for an output.');
    if (pointers.length > 0 && (writable || holdsFloat(type)))
      stop(`'${name}' holds a pointer`, 'Pass the pointer as a parameter of its own, by value.');
  }
  if (signature.result && leavesOf(signature.result).some(({ type }) => type.kind === 'pointer'))
    stop('it returns an address', 'Return the value.');
  if (Math.max(inputCells(signature).length, outputCells(signature).length) > MAX_NUMBERS)
    stop(`it takes or gives more than ${MAX_NUMBERS} numbers`, 'Pass tables as pointers to const.');

  for (const op of calleesFirst(module, [primal, ...companions]).flatMap(({ body }) => allOps(body))) {
    const effect = effectOf(module, op);
    if (effect !== undefined)
      refuse(op.location, `'${primal.name}' and its custom derivatives may not ${effect}`, 'Do that in the caller.');
  }
}

/** Refuses a call unless each argument that it may write is a local variable that no other argument can reach. */
export function checkArguments(module: Module, caller: Func, call: Op, primal: Func): void {
  const defined = definitions(caller.body);
  const isStep = (op: Op) => op.kind === 'member' || op.kind === 'element';
  function variableOf(address: Operand): Op | undefined {
    const op = isValue(address) ? defined.get(address) : undefined;
    if (op && isStep(op)) return variableOf(operandOf(op));
    return op?.kind === 'alloc' && op.space === 'private' ? op : undefined;
  }
  function keepsAddress(user: Op | undefined, address: Operand): boolean {
    if (user?.kind === 'store') return operandOf(user, 1) === address;
    if (user?.kind !== 'call') return !user || !(user.kind === 'load' || isStep(user));
    const { passing } = at(functionById(module, user.callee).params, user.operands.indexOf(address));
    return passing === 'value' || user.results.some(({ type }) => type.kind === 'pointer');
  }
  const escaped = new Set<Op | undefined>();
  forEachUse(caller.body, (operand, user) => keepsAddress(user, operand) && escaped.add(variableOf(operand)));

  signatureOf(primal).slots.forEach(({ name, writable }, i) => {
    const variable = variableOf(at(call.operands, i));
    const isAlone = call.operands.filter((each) => variableOf(each) === variable).length === 1;
    if (!writable || (variable && isAlone && !escaped.has(variable))) return;
    refuse(
      call.location,
      `the custom derivative of '${primal.name}' needs an argument for '${name}' that nothing else can reach`,
      'Pass a local variable of its own, and copy it afterwards.',
    );
  });
}

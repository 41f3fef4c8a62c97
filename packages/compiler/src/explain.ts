import { decisionsFrom, functionById, isExported, type Decision, type Func, type Module } from '@kerngrad/ir';
import type { Differentiated } from './differentiate';

/** What was decided for one adjoint and for the functions that it calls. */
export interface Explanation {
  readonly name: string;
  readonly primal: string;
  /** For a pullback: the path that it tries first. The rest is about its fallback. */
  readonly pullback?: { readonly path: 'raised' | 'per-thread'; readonly reason: string };
  readonly tapeBytes: number;
  readonly decisions: readonly Decision[];
}

const SUBJECTS: readonly Decision['subject'][] = ['loop', 'value', 'memory', 'accumulation'];

const inSourceOrder = (a: Decision, b: Decision) =>
  a.location.file.localeCompare(b.location.file, 'en') ||
  a.location.line - b.location.line ||
  SUBJECTS.indexOf(a.subject) - SUBJECTS.indexOf(b.subject);

function explain(module: Module, func: Func): Explanation[] {
  const backward = func.exported?.role === 'backward' ? func.exported : undefined;
  const adjoint = backward ? functionById(module, backward.adjoint) : func;
  const { companion } = adjoint;
  if (!companion || !isExported(func)) return [];
  const pullback = backward && { pullback: { path: backward.path, reason: backward.reason } };
  // Unrolling and inlining repeat a line's decisions.
  const key = ({ location: { file, line }, ...rest }: Decision) => JSON.stringify([file, line, rest]);
  const decisions = [...new Map(decisionsFrom(module, adjoint).map((each) => [key(each), each])).values()];
  const { id: primal } = functionById(module, companion.primal);
  return [
    {
      name: func.name,
      primal,
      ...pullback,
      tapeBytes: companion.tapeBytes ?? 0,
      decisions: decisions.sort(inSourceOrder),
    },
  ];
}

/** What was decided for each adjoint. For a host function, these are its kernels'. */
export function explainAdjoints({ module, program }: Differentiated): Explanation[] {
  const modules = program ? program.kernels.map((kernel) => kernel.module) : [module];
  return modules.flatMap((each) => each.functions.flatMap((func) => explain(each, func)));
}

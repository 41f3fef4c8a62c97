// Finds the functions whose derivatives the user supplies, and the user's companions for them.
import { CompileError, allOps, createBuilder, usageError, newValue, invalid, valueParameter } from '@kerngrad/ir';
import type { Func, Location } from '@kerngrad/ir';
import { namedRequest } from './entries';
import type { Callee } from './lower/callees';
import { describeFunction } from './lower/describe';
import type { Token } from './preprocess';
import { irType } from './semantics/layout';
import { attempt, orNothing } from './semantics/lazily';
import { qualifiedName, type Scope } from './semantics/scope';
import { didYouMean } from './suggest';

/** A function that has a rule, by its qualified name. The rule may be a pair of the user's own functions. */
export interface RuleNames {
  readonly name: string;
  readonly tangent?: string | undefined;
  readonly adjoint?: string | undefined;
  readonly location?: Location | undefined;
}

/** The ids of every overload and instance that the names may mean. */
export interface CustomDerivative extends RuleNames {
  readonly tangents: readonly string[];
  readonly adjoints: readonly string[];
}

const FORM = '#pragma kerngrad derivative(f) tangent(f_d) adjoint(f_b)';
const PRAGMA = /^kerngradderivative\(([\w:]+)\)(?:tangent\(([\w:]+)\))?(?:adjoint\(([\w:]+)\))?$/;

export const nameOfFunction = ({ id }: { readonly id: string }): string => id.replace(/[<(].*/s, '');

/** What the source's pragmas declare, and then the plugins' rules. */
export function declaredRules(root: Scope, tokens: readonly Token[], given: readonly RuleNames[]): RuleNames[] {
  const pragmas = tokens.filter(({ kind, text }) => kind === 'pragma' && /^kerngrad\s+(derivative|.*\()/.test(text));
  const rules = new Map<string, RuleNames>(given.map((rule) => [rule.name, rule]));
  for (const { text, location } of pragmas) {
    const [, name, tangent, adjoint] = PRAGMA.exec(text.replace(/\s/g, '')) ?? [];
    if (name === undefined || (tangent ?? adjoint) === undefined)
      invalid(location, 'this pragma cannot be read', `Write '${FORM}', with one companion or both.`);
    const known = root.program.functions.map((each) => qualifiedName(each.home, each.name));
    if (!known.includes(name))
      invalid(location, `there is no function '${name}'`, `${didYouMean(name, known)}Give its namespace too.`);
    const earlier = rules.get(name);
    if (earlier && (earlier.tangent !== tangent || earlier.adjoint !== adjoint)) {
      const other = earlier.location ? 'another pragma' : 'a plugin';
      usageError(`'${name}' already has a derivative from ${other}`, 'Remove one of the two.', location);
    }
    rules.set(name, { name, tangent, adjoint, location });
  }
  return [...rules.values()];
}

/** A body that only calls the source's own definition, for a function of numbers whose real body cannot be read. */
export function standIn(callee: Callee): Func | undefined {
  const { parameters, result, syntax, entity } = callee.definition;
  if (!result || ![...parameters, result].every(({ kind }) => kind === 'scalar')) return undefined;
  const described = describeFunction(callee, result);
  const { spelling } = described;
  if (spelling === undefined) return undefined;
  const values = parameters.map((type, i) => newValue(irType(type), syntax.parameters[i]?.name ?? `arg${i}`));
  const b = createBuilder(entity.location);
  const body = b.region(() => [b.math(nameOfFunction(callee), values, irType(result), { spelling })]);
  return { ...described, params: values.map(valueParameter), body, location: entity.location };
}

/** Has `lower` add to `functions` the companions of all in it that have some. */
export function readCompanions(
  root: Scope,
  tokens: readonly Token[],
  rules: readonly RuleNames[],
  functions: ReadonlyMap<string, Func>,
  lower: (callee: Callee) => void,
): CustomDerivative[] {
  const reached = [...functions.values()];
  return rules.flatMap((rule) => {
    if ((rule.tangent ?? rule.adjoint) === undefined) return [];
    const primals = reached.filter((func) => nameOfFunction(func) === rule.name);
    const isCalled = ({ body }: Func) => allOps(body).some((op) => op.kind === 'primitive' && op.name === rule.name);
    if (primals.length === 0 && !reached.some(isCalled)) return [];

    function idsOf(name: string | undefined): string[] {
      if (name === undefined) return [];
      const calleesOf = (text: string) => namedRequest(root, text, tokens).callees();
      const instances = primals.flatMap(({ template }) =>
        template ? (orNothing(() => calleesOf(`${name}<${template.arguments.join()}>`)) ?? []) : [],
      );
      const found = instances.length > 0 ? instances : attempt(() => calleesOf(name));
      if (found instanceof CompileError) {
        const message = `in the derivative of '${rule.name}': ${found.message}`;
        usageError(message, 'Define it as a __device__ function, in the source or in a header.', rule.location);
      }
      found.forEach(lower);
      return found.map(({ id }) => id);
    }
    return [{ ...rule, tangents: idsOf(rule.tangent), adjoints: idsOf(rule.adjoint) }];
  });
}

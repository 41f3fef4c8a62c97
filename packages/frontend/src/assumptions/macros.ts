// Finds the preprocessor's decisions that shaped the reached code, and that another build could make otherwise.
import {
  SKIP_MACRO_CHECKS,
  at,
  refuse,
  shortPlace,
  type Assumption,
  type Diagnostic,
  type Location,
} from '@kerngrad/ir';
import type { Binding, Condition, Conditional, Edit, Preprocessed } from '../preprocess';
import {
  VERSIONS,
  isArchitectureMacro,
  isInstalledHeader,
  isToolchainMacro,
  libraryBody,
  mayDefine,
  parseMacro,
} from '../preprocess';
import { orNothing } from '../semantics/lazily';
import { withoutHints } from './hints';
import type { Reach } from './reach';
import { expandAfterSource, restateCondition, restateMacro } from './restate';

export interface MacroAssumptions {
  readonly assumptions: readonly Assumption[];
  readonly warnings: readonly Diagnostic[];
  /** The macros of nvcc's own that the reached code depends on, with their bodies. */
  readonly cudaMacros: Readonly<Record<string, string>>;
}

/** What a build can vary and so sway a decision: names, and whether headers exist. */
interface Inputs {
  readonly isEmpty: boolean;
  /** Some of them differ between compilers, or between the passes of nvcc. */
  readonly hasToolchain: boolean;
  /** Nothing but the kind of compiler matters. */
  readonly isOfToolchain: boolean;
  readonly bindings: readonly Binding[];
}

const OPERATORS = /^(defined|true|false|and|or|not|bitand|bitor|xor|compl|not_eq|__has_include(_next)?)$/;
/** True in every device pass. */
const TRUISMS = /\bdefined[ (]*(__CUDA_ARCH__|__CUDACC__)\b/g;

const namesRead = ({ bindings }: Condition): Binding[] =>
  [...bindings.values()].filter(({ name }) => !OPERATORS.test(name));

/** A conditional and those around it, without the include guards of other macros than `name`. */
function withParents(conditional: Conditional | undefined, name: string): Conditional[] {
  if (!conditional) return [];
  const outer = withParents(conditional.parent, name);
  return (conditional.guard ?? name) === name ? [conditional, ...outer] : outer;
}

const negate = (expression: string): string =>
  /^!?(defined ?\(\w+\)|\w+)$/.test(expression) ? `!${expression}`.replace(/^!!/, '') : `!(${expression})`;

interface Claim {
  readonly expression: string;
  readonly opposite: string;
}

function conjunction(claims: readonly Claim[]): Claim {
  if (claims.length === 1) return at(claims, 0);
  const enclose = (text: string) => (/[|?,]|&&|\b(or|and)\b/.test(text) ? `(${text})` : text);
  return {
    expression: claims.map(({ expression }) => enclose(expression)).join(' && '),
    opposite: claims.map(({ opposite }) => enclose(opposite)).join(' || '),
  };
}

/** Whether a definition of one of the library's constants gives it another value, beyond the rounding of a float. */
function departsFromLibrary({ operand: [name, ...body] }: Edit): boolean {
  const own = parseFloat(body.length === 1 ? at(body, 0).text : '');
  const library = parseFloat(libraryBody(name?.text ?? '') ?? '');
  return Math.abs(own - library) > 1e-6 * Math.abs(library);
}

/**
 * `packers` decide layouts that cannot be asserted. With `isStandalone`, the output holds its own copy of the source, so
 * only the architecture can differ.
 */
export function macroAssumptions(
  { tokens, trace }: Preprocessed,
  reach: () => Reach,
  packers: readonly Conditional[],
  isStandalone: boolean,
): MacroAssumptions {
  const assumptions = new Map<string, Assumption>();
  const warnings = new Map<string, Diagnostic>();
  const cudaMacros = new Map<string, string>();
  const visited = new Set<Binding | Conditional>();
  /** The conditionals that no build can decide otherwise without being stopped. */
  const asserted = new Set<Conditional>();

  const editsOf = (name: string): readonly Edit[] => trace.edits.get(name) ?? [];
  const decidersOf = (name: string, edits = editsOf(name)): Conditional[] =>
    edits.flatMap(({ conditional }) => withParents(conditional, name));

  function isVisible(binding: Binding): boolean {
    const { name } = binding;
    if (isStandalone) return OPERATORS.test(name) || name.startsWith('__has_') || isArchitectureMacro(name);
    return trace.finalBinding(name) === binding;
  }

  function inputsOf(start: readonly Condition[]): Inputs {
    const conditions = new Set(start);
    const bindings = new Set<Binding>();
    for (const condition of conditions) {
      for (const binding of namesRead(condition)) {
        if (binding.origin !== 'source') bindings.add(binding);
        for (const decider of decidersOf(binding.name)) for (const each of decider.conditions) conditions.add(each);
      }
    }
    const headers = [...conditions].flatMap((each) => each.headers);
    const names = [...bindings].map(({ name }) => name);
    const kinds = [...names.map(isToolchainMacro), ...headers.map(isInstalledHeader)];
    return {
      isEmpty: kinds.length === 0,
      hasToolchain: kinds.includes(true),
      isOfToolchain: !kinds.includes(false) && !names.some(isArchitectureMacro),
      bindings: [...bindings],
    };
  }

  const inputsOfAll = (conditionals: readonly Conditional[]) =>
    inputsOf(conditionals.flatMap((each) => each.conditions));

  function noteCudaMacros(bindings: readonly Binding[]): void {
    for (const { name, macro, origin } of bindings) {
      if (origin !== 'default' || !macro || macro.parameters || !/^(__)?(CUDA|NVCC|HIP|AMD|gfx|GFX)/.test(name))
        continue;
      if (isToolchainMacro(name)) cudaMacros.set(name, macro.body.map(({ token }) => token.text).join(' '));
    }
  }

  /** Whether every definition that any build could see only advises the compiler. */
  function isHint(name: string): boolean {
    const bodies = editsOf(name)
      .filter(({ directive }) => directive.text === 'define')
      .map(({ directive, operand }) => orNothing(() => parseMacro(directive, operand))?.body.map(({ token }) => token));
    const isAdvice = (body: (typeof bodies)[number]) =>
      body && withoutHints(expandAfterSource(body, trace) ?? body).length === 0;
    return bodies.every(isAdvice) && bodies.some((body) => body?.length);
  }

  function relyOnMacro(binding: Binding, use: Location, edits = editsOf(binding.name)): void {
    if (visited.has(binding)) return;
    visited.add(binding);
    const { name, macro, origin } = binding;
    const deciders = decidersOf(name, edits);
    const inputs = inputsOfAll(deciders);
    const isSetting = (origin === 'setting' && inputs.isEmpty) || trace.exposed.has(binding);
    const isGiven =
      isSetting || origin === 'flag' || (origin === 'default' && (isArchitectureMacro(name) || name in VERSIONS));
    if (!isGiven && (inputs.isEmpty || isHint(name))) return;
    // A source's own fallback for a macro of the library's is there to do as the library does.
    const isFallback = !isGiven && isToolchainMacro(name) && inputs.isOfToolchain;
    if (isFallback && !edits.some(departsFromLibrary)) return;
    if (!isGiven && deciders.every((decider) => asserted.has(decider))) return;
    noteCudaMacros([binding, ...inputs.bindings]);
    for (const { conditions } of deciders) conditions.forEach(mindMissingHeader);
    const isOurs = origin === 'default' && !isGiven;
    const restated = macro && !isOurs && isVisible(binding) ? restateMacro(macro, trace) : undefined;
    if (restated) {
      const isDeviceOnly = inputs.hasToolchain || isToolchainMacro(name);
      assumptions.set(restated.use, { kind: 'macro', ...restated, isDeviceOnly });
      return;
    }
    if (origin === 'flag' && !binding.directive && !isVisible(binding)) refuseHidden(binding, use);
    // A definition overrides whatever came before it.
    const isDecisive = ({ directive, spared }: Edit) => directive === binding.directive || spared === binding;
    for (const decider of decidersOf(name, binding.directive ? edits.filter(isDecisive) : edits)) {
      relyOnConditional(decider);
      if (!isVisible(binding) && isChosenUnseen(name, decider)) refuseHidden(binding, use);
    }
  }

  /** A build could give the macro another value, and no test after the source would show it. */
  function refuseHidden({ name, macro }: Binding, location: Location): void {
    if (isStandalone || isToolchainMacro(name) || trace.finalBinding(SKIP_MACRO_CHECKS).macro) return;
    const { directive } = trace.finalBinding(name);
    refuse(
      location,
      `a build's flags could change '${name}', and the output cannot test it, since the source changes it later` +
        (directive ? ` at ${shortPlace(directive.location)}` : ''),
      `Leave ${name} as it is to the end, or fix it with '${macro ? `#define ${name} ...` : `#undef ${name}`}' ` +
        'in a file that then includes this one, or use --standalone.',
    );
  }

  /** A macro from a header that we lack could choose other code. No build stops a standalone output for that. */
  function mindMissingHeader(condition: Condition): void {
    const { missingHeader, directive } = condition;
    if (!missingHeader) return;
    const isUnchecked = (name: string) => isStandalone && mayDefine(missingHeader, name);
    const isUnset = ({ name, macro, origin }: Binding) =>
      origin === 'default' &&
      !macro &&
      !isToolchainMacro(name) &&
      (isUnchecked(name) || !trace.finalBinding(name).macro);
    const name = namesRead(condition).find(isUnset)?.name;
    if (name === undefined) return;
    const header = missingHeader.system ? `<${missingHeader.name}>` : `"${missingHeader.name}"`;
    const message = `'${name}' is taken as undefined, but the missing header ${header} may define it`;
    const remedy = `name the header's folder with -I, or settle the macro with -D ${name}=VALUE or -U ${name}`;
    if (isUnchecked(name)) refuse(directive.location, message, remedy);
    if (!warnings.has(missingHeader.name))
      warnings.set(missingHeader.name, { severity: 'warning', message, location: directive.location, remedy });
  }

  /**
   * Whether all that the conditional does is to give the macro a default, or to leave out whole declarations as an include
   * guard does. A build that gives the macro a value of its own then shows in the value that it has in the end.
   */
  const isDefaultFor = (name: string, conditional: Conditional): boolean =>
    trace.finalBinding(name).macro !== undefined &&
    decidersOf(name).includes(conditional) &&
    conditional.skipped.length === 0 &&
    !reach().isInsideDeclaration(conditional);

  /** Whether `name` is chosen beside another macro's default, which a build could skip by giving that the same value. */
  function isChosenUnseen(name: string, conditional: Conditional): boolean {
    const isChoice =
      conditional.start === conditional.end ||
      editsOf(name).some((edit) => edit.spared && edit.conditional === conditional);
    const isDefaulted = (each: Binding) => !each.directive && !isVisible(each) && isDefaultFor(each.name, conditional);
    return (
      isChoice && conditional.conditions.flatMap(namesRead).some((each) => each.name !== name && isDefaulted(each))
    );
  }

  /** For a name that a condition read, and that has another meaning after the source. */
  function relyOnReplaced(binding: Binding, condition: Condition, conditional: Conditional): void {
    const { name, directive } = binding;
    const final = trace.finalBinding(name);
    if (directive) return relyOnMacro(binding, condition.directive.location);
    if (trace.conditionals.some(({ guard }) => guard === name)) return;
    if (!isDefaultFor(name, conditional)) refuseHidden(binding, condition.directive.location);
    else if (final.macro?.body.length) relyOnMacro(final, condition.directive.location);
  }

  function relyOnConditional(conditional: Conditional): void {
    if (visited.has(conditional) || conditional.guard !== undefined) return;
    visited.add(conditional);
    const varying = conditional.conditions.filter((condition) => !inputsOf([condition]).isEmpty);
    const inputs = inputsOf(varying);
    noteCudaMacros(inputs.bindings);
    const terms = varying.flatMap((condition) => {
      mindMissingHeader(condition);
      const { expression, replaced } = restateCondition(condition, isVisible, !isStandalone);
      for (const binding of replaced) relyOnReplaced(binding, condition, conditional);
      const isAsNvccHasIt = inputs.bindings.every(({ name, macro }) => macro ?? !/^__CUDA(CC|_ARCH)__$/.test(name));
      const open = isAsNvccHasIt ? expression.replace(TRUISMS, '') : expression;
      if (!/\b(?!(not|and|or|true|false)\b)[A-Za-z_]/.test(open)) return [];
      const negation = negate(expression);
      return condition.holds ? { expression, opposite: negation } : { expression: negation, opposite: expression };
    });
    if (varying.every((condition) => namesRead(condition).every(isVisible))) asserted.add(conditional);
    if (terms.length === 0) return;
    const claim = conjunction(terms);
    const { location } = at(conditional.conditions, 0).directive;
    const key = `#if ${claim.expression}`;
    if (!assumptions.has(key))
      assumptions.set(key, { kind: 'condition', ...claim, location, isDeviceOnly: inputs.hasToolchain });
  }

  for (const conditional of trace.conditionals) {
    const inputs = inputsOfAll([conditional]);
    const matters = !inputs.isEmpty && conditional.guard === undefined;
    if (matters && reach().isChangedBy(conditional, inputs.isOfToolchain)) relyOnConditional(conditional);
  }

  for (const conditional of packers) relyOnConditional(conditional);

  for (const [binding, location] of trace.headerChoices) relyOnMacro(binding, location);

  function mayVary(binding: Binding): boolean {
    const { name, origin } = binding;
    if (origin === 'flag' || origin === 'setting' || trace.exposed.has(binding)) return true;
    return trace.edits.has(name) || isArchitectureMacro(name) || name in VERSIONS;
  }
  for (const { bindings, start, end } of trace.expansions) {
    const candidates = [...bindings].filter((binding) => mayVary(binding) && !visited.has(binding));
    if (candidates.length === 0) continue;
    const use = tokens.slice(start, Math.max(end, start + 1)).find((token) => reach().tokens.has(token));
    if (use) for (const binding of candidates) relyOnMacro(binding, use.location);
  }

  // A name that was no macro here may be one in another build.
  for (const [name, edits] of trace.edits) {
    if (!reach().words.has(name) || isHint(name)) continue;
    const lastUse = tokens.findLastIndex((token) => token.text === name && reach().tokens.has(token));
    const isIdle = ({ directive, spared }: Edit) => directive.text === 'undef' && spared !== undefined;
    const earlier = edits.filter((edit) => edit.position <= lastUse && !isIdle(edit));
    if (!inputsOfAll(decidersOf(name, earlier)).isOfToolchain)
      relyOnMacro({ name, origin: 'default' }, at(tokens, lastUse).location, earlier);
  }

  return {
    assumptions: [...assumptions.values()],
    warnings: [...warnings.values()],
    cudaMacros: Object.fromEntries(cudaMacros),
  };
}

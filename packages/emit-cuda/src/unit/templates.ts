import { pointee, sameType, widened, type Func, type Parameter, type Type } from '@kerngrad/ir';
import type { PrintedParameter } from './function';
import { packType } from './packs';
import type { Unit } from './unit';

interface TemplateParameter {
  readonly name: string;
  readonly isType: boolean;
  readonly isPack: boolean;
  /** Such as `int N`, with a name even if the source gave none. */
  readonly declaration: string;
}

function splitAtCommas(list: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of list) {
    if ('<(['.includes(character)) depth++;
    if ('>)]'.includes(character)) depth--;
    if (character === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim());
}

export function templateParameters(list: string): TemplateParameter[] {
  return splitAtCommas(list).map((text, i) => {
    const [, head = '', initial = ''] = /^(.*?)\s*((?<![=!<>])=(?!=).*)?$/s.exec(text) ?? [];
    const written = (/\(\s*[*&]\s*(\w+)\s*\)\s*\(/.exec(head) ?? /[\s.>*&](\w+)$/.exec(head))?.[1];
    const name = written ?? `Unnamed${i}`;
    return {
      name,
      isType: /^(typename|class)\s*(\.\.\.)?\s*\w*$/.test(head),
      isPack: head.includes('...'),
      declaration: written === undefined ? `${head} ${name} ${initial}`.trim() : text,
    };
  });
}

/** A condition that is false, but only once the template is instantiated. */
export function dependentFalse({ name, isType, isPack }: TemplateParameter): string {
  return isPack ? `sizeof...(${name}) + 1 == 0` : isType ? `sizeof(${name}*) == 0` : `${name} != ${name}`;
}

/** Puts a name into a type as C++ wants it: `T (&name)[3]`, `T* name`. */
function withName(generic: string, name: string): string {
  if (/\([*&]\)/.test(generic)) return generic.replace(/\(([*&])\)/, `($1${name})`);
  return `${generic} ${name}`;
}

const isReadOnly = (type: Type) => type.kind === 'pointer' && type.readOnly === true;
const withoutRestrict = (generic: string) => generic.replace(/\s*\b__restrict(__)?\b/g, '');

/** Removes the `const` of the outermost type, not those in its template arguments. */
const withoutConst = (generic: string) => generic.replace(/^const\s+|\s+const\b(?![^<]*>)/g, '');

/** `spelled`, a pointer to pointers, with `const` at the levels where `type` has it. */
function requalified(spelled: string, type: Type): string | undefined {
  if (type.kind !== 'pointer') return withoutConst(spelled);
  const [, inner] = /^(.*?)\s*\*\s*(?:const)?$/s.exec(spelled) ?? [];
  const to = inner === undefined ? undefined : requalified(inner, type.to);
  return to && `${to}${type.readOnly ? ' const' : ''}*`;
}

/** The type of a shadow in terms of the template's parameters, where the primal's spelling shows it. */
function shadowType(shadow: Parameter, generic: string, primal: Pick<Parameter, 'passing'> & { type: Type }) {
  if (/\b(auto|decltype)\b|&&|\.\.\./.test(generic)) return undefined;
  const spelled = withoutRestrict(generic).trim();
  const { type } = shadow.value;
  const isIndirect = primal.passing === 'reference' || (primal.passing === 'value' && primal.type.kind === 'pointer');
  if (isIndirect) {
    if (!sameType(type, primal.type)) return undefined;
    const nested = type.kind === 'pointer' && type.to.kind === 'pointer' ? requalified(spelled, type) : undefined;
    if (nested) return nested;
    if (isReadOnly(type) === isReadOnly(primal.type)) return spelled;
    if (!/[*&\]]\s*(const)?$/.test(spelled)) return undefined;
    if (isReadOnly(type)) return `const ${spelled}`;
    return /^const\b|\bconst\s*[*&]/.test(spelled) ? withoutConst(spelled) : undefined;
  }
  const object = primal.passing === 'value' ? primal.type : pointee({ kind: 'undefined', type: primal.type });
  if (!sameType(type.kind === 'pointer' ? type.to : type, object)) return undefined;
  const plain = withoutConst(spelled);
  if (shadow.passing === 'copy' || type.kind !== 'pointer') return plain;
  return `${isReadOnly(type) ? 'const ' : ''}${plain}${shadow.passing === 'value' ? '*' : '&'}`;
}

/** A gradient's type, given the spelling that it would have in its primal's type: `T*` becomes `kerngrad::Wide<T>*`. */
function gradientType(spelled: string, { shadow }: Parameter, primal: Func, unit: Unit): string | undefined {
  const names = templateParameters(primal.template?.parameters ?? '').map(({ name }) => name);
  const [, qualifier, base = '', declarator] =
    /^((?:const\s+)?)(.*?)((?:\s*\bconst)?\s*[*&([][^>]*)?$/s.exec(spelled) ?? [];
  const isDependent = base.split(/\W+/).some((word) => names.includes(word));
  if (!isDependent) return shadow?.isWidened ? undefined : spelled;
  unit.use('Wide');
  return `${qualifier}kerngrad::Wide<${base}>${declarator ?? ''}`;
}

/** A seed or a gradient has the type of its primal's elements. No other role depends on the template. */
function genericForRole(parameter: Parameter, primal: Func): string | undefined {
  const isShadow = parameter.role === 'seed' || parameter.role === 'gradient';
  const of = isShadow ? primal.params.find(({ name }) => name === parameter.of) : undefined;
  return of?.generic === undefined ? undefined : shadowType(parameter, of.generic, { ...of, type: of.value.type });
}

function genericType(parameter: Parameter, primal: Func, unit: Unit): string | undefined {
  const { shadow, role } = parameter;
  if (role) return genericForRole(parameter, primal);
  if (!shadow) return parameter.generic ?? primal.params.find(({ name }) => name === parameter.name)?.generic;
  if (shadow.isGlobal) return undefined;
  const isResult = shadow.of === 'return';
  const of = primal.params.find(({ name, passing }) => (isResult ? passing === 'result' : name === shadow.of));
  const generic = isResult ? primal.template?.genericResult : of?.generic;
  const type = (of?.value ?? primal.body.yields[0])?.type;
  if (generic === undefined || !type) return undefined;
  const like = { passing: of?.passing ?? 'value', type: shadow.isWidened ? widened(type) : type };
  const spelled = shadowType(parameter, generic, like);
  return spelled !== undefined && shadow.isGradient ? gradientType(spelled, parameter, primal, unit) : spelled;
}

/** A parameter's type as a member of a pack, which for a reference is what it refers to. */
function memberType(generic: string, { passing }: Parameter): string {
  const spelled = withoutRestrict(generic).trim();
  if (passing === 'reference') return withoutConst(spelled.replace(/\s*\(&\)|&$/, ''));
  return /\*[^>]*$/.test(spelled) ? spelled.replace(/\*\s*const$/, '*') : withoutConst(spelled);
}

/** A parameter of the primary template. One that cannot be spelled generically keeps this instance's type. */
export function genericDeclaration(
  { parameter, name, declaration }: PrintedParameter,
  primal: Func,
  unit: Unit,
): string {
  const generic = genericType(parameter, primal, unit);
  if (generic === undefined) return declaration;
  if (parameter.pack) return `${packType(parameter, memberType(generic, parameter))} ${name}`;
  if (parameter.passing === 'reference') return withName(generic, name);
  // nvcc's host stubs want even the outermost qualifiers to match those of the specialisation.
  const isPointer = /\*[^>]*$/.test(generic);
  const bare = isPointer ? withoutRestrict(generic).replace(/\*\s*const$/, '*') : withoutConst(generic);
  return withName(bare, parameter.restrict ? `__restrict__ ${name}` : name);
}

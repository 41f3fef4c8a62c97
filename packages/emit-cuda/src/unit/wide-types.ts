// Defines `kerngrad::Wide<T>` for the types that an output's adjoints widen.
import { allOps, functionById, reachesNarrow, typeName, widened } from '@kerngrad/ir';
import type { Func, StructType, Type } from '@kerngrad/ir';
import { shortHash } from './hash';
import { guarded } from './support';
import type { Unit } from './unit';

/** The scalars and structs that these types reach, each after its own fields. */
function namedTypesIn(types: readonly Type[]): Type[] {
  const seen = new Set<string>();
  const visit = (type: Type): Type[] => {
    if (type.kind === 'pointer') return visit(type.to);
    if (type.kind === 'array') return visit(type.element);
    if (seen.has(type.name)) return [];
    seen.add(type.name);
    return [...(type.kind === 'struct' ? type.fields.flatMap((field) => visit(field.type)) : []), type];
  };
  return types.flatMap(visit);
}

const typesIn = ({ params, body }: Func): Type[] => [
  ...params.map(({ value }) => value.type),
  ...allOps(body).flatMap(({ results }) => results.flatMap(({ type }) => (type.kind === 'pointer' ? type : []))),
];

const isWideStruct = (type: Type): type is StructType & { widens: StructType } =>
  type.kind === 'struct' && type.widens !== undefined;

/** Only a template spells a `float` or a `float2` as `Wide<T>`. */
function aliasedTypes({ companions, module }: Unit): Type[] {
  const declared = companions.flatMap(({ companion, params }) => {
    const primal = companion && functionById(module, companion.primal);
    const isWidened = (name: string) => params.some(({ shadow }) => shadow?.isWidened && shadow.of === name);
    return primal?.template ? primal.params.filter(({ name }) => isWidened(name)) : [];
  });
  return namedTypesIn(declared.map(({ value }) => value.type)).filter(
    (type) => reachesNarrow(type) && !isWideStruct(widened(type)),
  );
}

/** Declarations for the global namespace. All the structs are named before any is defined, as they may point at each other. */
export function printWideTypes(unit: Unit): string[] {
  const structs = namedTypesIn([...unit.companions, ...unit.helpers].flatMap(typesIn))
    .filter(isWideStruct)
    .filter((type) => !unit.isMirrored(type));
  const specialization = (narrow: Type, member: string) =>
    guarded(
      `HAS_Widen_${shortHash(typeName(narrow))}`,
      `template <> struct kerngrad::Widen<${typeName(narrow)}> { ${member}; };`,
    );
  const definition = ({ fields, widens }: (typeof structs)[number]) => {
    const members = fields.map(({ name, type }) => `  ${unit.declare(type, name)};`);
    const text = [`struct kerngrad::Widen<${widens.name}>::type {`, ...members, '};'].join('\n');
    return guarded(`HAS_Wide_${shortHash(widens.name)}`, text);
  };
  const declarations = [
    ...aliasedTypes(unit).map((type) => specialization(type, `using type = ${typeName(widened(type))}`)),
    ...structs.map(({ widens }) => specialization(widens, 'struct type')),
    ...structs.map(definition),
  ];
  if (declarations.length > 0) unit.use('Wide');
  return declarations;
}

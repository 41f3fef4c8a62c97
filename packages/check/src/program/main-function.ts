// The `main` that hands a host function, its companions and its active data to the driver.
import { usageError, type Holding, type HostProgram, type Mode } from '@kerngrad/ir';

const DRIVER = 'kerngrad::driver';
const SUBJECT = 'kerngrad_subject';
const SHADOW = '_kerngrad_shadow';

export interface Port {
  readonly name: string;
  readonly holding: Extract<Holding, { mayMove?: boolean }>;
  readonly isInput: boolean;
  readonly isOutput: boolean;
}

const covers = (names: readonly string[], name: string) =>
  names.some((each) => name === each || name.startsWith(`${each}.`));

/** All that `--wrt` and `--of` name, but the result. */
export function portsOf(program: HostProgram): Port[] {
  const shadows = [...program.parameters.flatMap(({ shadow }) => shadow ?? []), ...program.globals];
  const inputs = shadows.flatMap((each) => each.inputs);
  const outputs = shadows.flatMap((each) => each.outputs);
  const inside = (holdings: readonly Holding[], depth: number): Port[] =>
    holdings.flatMap((holding) => {
      if ('inner' in holding)
        return inside(
          holding.inner,
          depth +
            (program.parameters.some(
              ({ name }) => holding.primal.match(/\w+/g)?.at(-1) === name && !holding.primal.match(/\.|->/),
            )
              ? 0
              : 1),
        );
      if (!('shadow' in holding) || !holding.shadow) return [];
      const { name } = holding;
      if (depth > 0 || /\.(get|data)\(\)/.test(holding.primal))
        usageError(
          `cannot make a shadow for ${name}, which is owned by an object or lies behind a pointer in one`,
          'run a function that takes the array itself',
        );
      return [{ name, holding, isInput: covers(inputs, name), isOutput: covers(outputs, name) }];
    });
  return inside(program.holdings, 0);
}

/** Without the generated code, the compiler is told to overlook that a field is private. */
function primalOf({ name, holding }: Port, program: HostProgram, isAlone: boolean): string {
  const [, symbol] = /^kerngrad::host::symbol\((.*)\)$/.exec(holding.primal) ?? [];
  const [first = '', ...fields] = name.split('.');
  const isGlobal = program.globals.some((each) => each.name === first);
  const plain = isGlobal
    ? (/[\w:]+(?=\)?$)/.exec(holding.primal)?.[0] ?? first)
    : fields.reduce((object, field) => `${DRIVER}::object_of(${object}).${field}`, first);
  if (symbol) return `${DRIVER}::symbol_span(${symbol})`;
  return `${DRIVER}::${holding.kind.endsWith('array') ? 'array_span' : 'span_of'}(${isAlone ? plain : holding.primal})`;
}

function shadowOf(port: Port, primal: string, program: HostProgram): string {
  const { name, holding } = port;
  const isOnDevice = holding.kind === 'device-array';
  if (program.globals.some((each) => each.name === name)) {
    const address =
      holding.kind.endsWith('array') && !holding.primal.includes('::symbol(') ? holding.primal : `${primal}.start`;
    return `${DRIVER}::own_array(${name}${SHADOW}, ${primal}, ${address}, ${isOnDevice})`;
  }
  const shadow = holding.shadow?.(SHADOW).replace(/^&/, '');
  if (holding.kind.endsWith('array'))
    return `${DRIVER}::own_array(${shadow}, ${primal}, ${holding.primal}, ${isOnDevice})`;
  return `${DRIVER}::${holding.kind === 'host-vector' ? 'own_vector' : 'own_numbers'}(${shadow}, ${primal})`;
}

function declareShadows({ parameters, globals, holdings }: HostProgram): string[] {
  const isFollowed = (name: string) =>
    holdings.some((each) => each.kind === 'if-present' && each.primal.match(/\w+/g)?.at(-1) === name);
  return [
    ...parameters.flatMap(({ name, shadow, type, form, element }) => {
      if (!shadow) return [];
      if (form === 'number') return `${element} ${name}${SHADOW} = 0;`;
      return type.endsWith('*') && isFollowed(name)
        ? `auto* ${name}${SHADOW} = &${DRIVER}::bytes_of(*${name});`
        : `auto& ${name}${SHADOW} = ${DRIVER}::bytes_of(${name});`;
    }),
    ...globals.map(({ name, adjoint }) => `${adjoint} ${name}${SHADOW} = nullptr;`),
  ];
}

function calls(program: HostProgram, modes: readonly Mode[]): string[] {
  const { parameters, result, template } = program;
  const instance = template ? `<${template.arguments.join(', ')}>` : '';
  const names = parameters.map(({ name }) => name);
  const primal = program.isMethod
    ? `self.${program.primal}${instance}(${names.slice(1).join(', ')})`
    : `::${program.primal}${instance}(${names.join(', ')})`;
  const companion = (suffix: string, seed: string) => {
    const given = [
      ...parameters.flatMap(({ name, shadow }) => (shadow ? [name, name + SHADOW] : name)),
      ...(result.isActive ? [seed] : []),
      ...program.globals.map(({ name }) => name + SHADOW),
    ];
    return `${['', ...program.namespace.filter(Boolean), program.name + suffix].join('::')}${instance}(${given.join(', ')})`;
  };
  const tangent = `kerngrad_tangent`;
  return [
    `${SUBJECT}.primal = [&] { return ${result.isActive ? `double(${primal})` : `${primal}, 0.0`}; };`,
    ...(modes.includes('forward')
      ? [
          `${SUBJECT}.tangent = [&] { ${result.element ?? 'double'} ${tangent} = 0; ${companion('_d', tangent)}; return double(${tangent}); };`,
        ]
      : []),
    ...(modes.includes('reverse')
      ? [`${SUBJECT}.adjoint = [&](double kerngrad_seed) { ${companion('_b', 'kerngrad_seed')}; };`]
      : []),
  ];
}

/** With no modes it runs the primal alone, and needs no generated code. */
export function mainFunction(program: HostProgram, declarations: readonly string[], modes: readonly Mode[]): string {
  const isAlone = modes.length === 0;
  const ports = portsOf(program).map((port) => {
    const primal = primalOf(port, program, isAlone);
    const shadow = isAlone ? '{}' : shadowOf(port, primal, program);
    return `${SUBJECT}.ports.push_back({${port.isInput}, ${port.isOutput}, [&] { return ${primal}; }, ${shadow}});`;
  });
  const body = [
    ...(program.template?.aliases ?? []),
    ...declarations,
    `${DRIVER}::Subject ${SUBJECT};`,
    ...(isAlone ? [] : declareShadows(program)),
    ...ports,
    ...program.parameters.map(({ name }) => `${SUBJECT}.watch(${name});`),
    ...calls(program, modes),
    `const int kerngrad_status = ${DRIVER}::serve(${SUBJECT}, ${program.result.isActive}, kerngrad_arguments);`,
    // A shadow that is a copy of an object's bytes must not be destroyed, and nothing else needs to be.
    'fflush(stdout);',
    '_Exit(kerngrad_status);',
  ];
  return ['int main(int, char** kerngrad_arguments) {', ...body.map((line) => `  ${line}`), '}', ''].join('\n');
}

const ENTRY_POINTS = /^@compute .*\s+fn (\w+)\([^]*?\n\}$/gm;
/** No other function but an entry point names an array. */
const ARRAY_FUNCTIONS = /^fn ((?:add_to|fetch_add|compare_exchange)_\w+)\(index: i32, [^]*?\n\}$/gm;
const SHARED_ARRAYS = /^var<workgroup> (\w+): .*/gm;

const textsIn = (code: string, pattern: RegExp) =>
  new Map([...code.matchAll(pattern)].map(([text, name = '']) => [name, text]));

export const entryPointsIn = (code: string): string[] => [...textsIn(code, ENTRY_POINTS).keys()];

/** The output with one entry point, as `rewrite` leaves it, and without the shared memory of the others. */
export function withOnly(code: string, entryPoint: string, rewrite = (kernel: string) => kernel): string {
  const kernel = rewrite(textsIn(code, ENTRY_POINTS).get(entryPoint) ?? '');
  const names = new Set(kernel.match(/\w+/g));
  for (const [name, text] of textsIn(code, ARRAY_FUNCTIONS))
    if (names.has(name)) for (const [, array = ''] of text.matchAll(/\(&(\w+)/g)) names.add(array);
  const ifNamed = (text: string, name: string) => (names.has(name) ? text : '');
  return code
    .replace(ENTRY_POINTS, (_, name) => (name === entryPoint ? kernel : ''))
    .replace(ARRAY_FUNCTIONS, (text, name) => (text.includes('atomic') ? ifNamed(text, name) : text))
    .replace(SHARED_ARRAYS, ifNamed);
}

const STRING = String.raw`"(?:\\.|[^"\\])*"`;
const TOKENS = new RegExp(String.raw`${STRING}|'(?:\\.|[^'\\])*'|//.*|/\*[^]*?\*/|[():]`, 'g');
const STARTS = new RegExp(
  String.raw`${STRING}|//.*|/\*[^]*?\*/|(\b(?:asm|__asm__|__asm)\b\s*(?:volatile|__volatile__)?\s*)(?=\()`,
  'g',
);

/** The parts between the colons of the statement whose bracket is at `start`, and where it ends. */
function sectionsAt(cuda: string, start: number): { sections: string[]; end: number } {
  const cuts = [start];
  let depth = 0;
  for (const { 0: token, index } of cuda.slice(start).matchAll(TOKENS)) {
    depth += Number(token === '(') - Number(token === ')');
    if (depth === 0 || (depth === 1 && token === ':')) cuts.push(start + index);
    if (depth === 0) break;
  }
  return {
    sections: cuts.slice(1).map((end, i) => cuda.slice((cuts[i] ?? 0) + 1, end)),
    end: (cuts.at(-1) ?? start) + 1,
  };
}

/** Whether `before` ends in a branch that only a device compiles, as the assembly of kerngrad's own helpers does. */
function isForDevices(before: string): boolean {
  const last = (directives: RegExp) => before.match(directives)?.at(-1);
  return (
    last(/^\s*#\s*(?:if|el|endif).*/gm)?.trim() === '#ifdef __CUDA_ARCH__' &&
    last(/^#(?:define|undef)(?= __CUDA_ARCH__\b)/gm) !== '#define'
  );
}

/** Turns each `asm` statement into a call of the interpreter, on the same lines. */
export function interpretAssembly(cuda: string): string {
  let rewritten = '';
  let done = 0;
  for (const { 1: keyword, index } of cuda.matchAll(STARTS)) {
    if (keyword === undefined || index < done || isForDevices(cuda.slice(0, index))) continue;
    const { sections, end } = sectionsAt(cuda, index + keyword.length);
    const [text, ...lists] = sections;
    const operands = lists
      .slice(0, 2)
      .map(
        (list) =>
          list.replace(/("[=+&]*[a-zA-Z]")\s*\(/g, 'kerngrad::cpu::ptx::operand($1, ') +
          (list.includes('(') ? ',' : ''),
      );
    const breaks = [keyword, ...lists.slice(2)].join('').match(/\\?\n/g) ?? [];
    rewritten += `${cuda.slice(done, index)}kerngrad::cpu::ptx::run(${text}, {${operands.join('')}}${breaks.join('')})`;
    done = end;
  }
  return done === 0 ? cuda : `#include <kerngrad_ptx.h>\n${rewritten}${cuda.slice(done)}`;
}

import { alignmentOf, at, lookup, type Location, type Type } from '@kerngrad/ir';
import { expressionsOf, forEachStatement, readsOf } from '../syntax';
import type { Block, Declare, Expr, If, Loop, Statement, Variable } from '../syntax';
import { asAssigned, createExpressionPrinter } from './expression';
import { stringLiteral } from './literals';
import type { Names } from './names';
import { innermost } from './types';
import { WIDTH, wrapCode } from './wrap';

/** Stands for a `#line` directive that goes back to the output's own numbering. */
const OWN_LINE = '#line \0';

/** Gives each `OWN_LINE` of a finished output its number. */
export const withOwnLines = (text: string, outputName: string): string =>
  text
    .split('\n')
    .map((line, i) => (line === OWN_LINE ? `#line ${i + 2} ${stringLiteral(outputName)}` : line))
    .join('\n');

/** How a language of C's family declares things. */
export interface Style {
  readonly declare: (type: Type, declarator: string) => string;
  /** The declarations of a variable that has no first value, without semicolons. */
  readonly allocate: (statement: Declare, name: string, names: Names) => string[];
  /** Whether `#line` directives map each statement to the source. */
  readonly mapsLines: boolean;
}

const INDENT = 2;
/** Deeper code is indented no further, so that the text stays linear in the size of the function. */
const DEEPEST_INDENT = 60;

function indexedPointers(body: Block): Set<Variable> {
  const found = new Set<Variable>();
  function visit({ kind, operands }: Expr): void {
    if (kind === 'offset' && operands[0]?.kind === 'variable') found.add(operands[0].variable);
    operands.forEach(visit);
  }
  const isPointer = ({ type }: Variable) => type.kind === 'pointer';
  forEachStatement(body, (statement) => readsOf(statement).some(isPointer) && expressionsOf(statement).forEach(visit));
  return found;
}

/** Prints a function's body in C's syntax, naming each variable as it is declared. */
export function printBody(
  body: Block,
  parameters: ReadonlyMap<Variable, string>,
  names: Names,
  hintFor: (variable: Variable) => string,
  style: Style,
): string[] {
  const given = new Map(parameters);
  const lines: string[] = [];
  const indexed = indexedPointers(body);
  const expression = createExpressionPrinter({
    variable: (variable) => lookup(given, variable),
    type: (type) => style.declare(type, ''),
    isIndexed: (pointer) => indexed.has(pointer),
  });
  /** The source line that is being printed, and the one that a compiler would take the next line for. */
  let origin: Location | undefined;
  let presumed: Location | undefined;

  function write(text: string, indent: number): void {
    const wrapped = wrapCode(text, Math.min(indent, DEEPEST_INDENT));
    if (
      style.mapsLines &&
      origin &&
      !/^}( else {)?$/.test(text) &&
      (origin.line !== presumed?.line || origin.file !== presumed.file)
    ) {
      lines.push(`#line ${origin.line}${origin.file === presumed?.file ? '' : ` ${stringLiteral(origin.file)}`}`);
      presumed = origin;
    }
    lines.push(...wrapped);
    presumed &&= { ...presumed, line: presumed.line + wrapped.length };
  }

  function christen(variable: Variable): string {
    const name = names.claim(hintFor(variable));
    given.set(variable, name);
    return name;
  }

  /** The text of a statement that holds no others, without semicolons. */
  function simple(statement: Statement): string[] {
    switch (statement.kind) {
      case 'assign': {
        const { target, value } = statement;
        if (!statement.declares) return [expression.assignment(lookup(given, target), value)];
        return [`${style.declare(target.type, christen(target))} = ${expression.text(asAssigned(value))}`];
      }
      case 'store': {
        const place = expression.place(statement.pointer);
        const { adds, value } = statement;
        return [adds ? expression.compound(place, '+', value) : expression.assignment(place, value)];
      }
      case 'evaluate': {
        const text = expression.text(statement.value);
        return [statement.value.kind === 'call' ? text : `(void)(${text})`];
      }
      case 'jump':
        return [statement.value ? `return ${expression.text(statement.value)}` : statement.word];
      case 'declare':
        return style.allocate(statement, christen(statement.target), names);
      case 'if':
      case 'loop':
      case 'parallel':
        return [];
    }
  }

  /** Writes `head statement;` if the block is one plain statement that fits on the line. */
  function writeInline(head: string, [only, ...others]: Block, indent: number): boolean {
    if (!only || others.length || only.kind === 'declare' || (only.kind === 'assign' && only.declares)) return false;
    const [text] = simple(only);
    if (text === undefined || indent + head.length + text.length + 2 > WIDTH) return false;
    write(`${head} ${text};`, indent);
    return true;
  }

  function writeIf(statement: If, indent: number): void {
    const head = ({ condition }: If) => `if (${expression.text(condition)})`;
    if (!statement.otherwise.length && writeInline(head(statement), statement.then, indent)) return;
    let link = statement;
    let lead = '';
    for (;;) {
      write(`${lead}${head(link)} {`, indent);
      writeBlock(link.then, indent + INDENT);
      const [next, ...others] = link.otherwise;
      if (next?.kind !== 'if' || others.length) break;
      [link, lead] = [next, '} else '];
    }
    if (link.otherwise.length) {
      write('} else {', indent);
      writeBlock(link.otherwise, indent + INDENT);
    }
    write('}', indent);
  }

  function writeLoop(loop: Loop, indent: number): void {
    if (loop.unroll !== undefined) write(`#pragma unroll${loop.unroll === true ? '' : ` ${loop.unroll}`}`, 0);
    const start = loop.head.flatMap(simple).join(', ');
    const condition = expression.text(loop.condition);
    const step = loop.step.flatMap(simple).join(', ');
    const head = { do: 'do', while: `while (${condition})`, for: `for (${start}; ${condition}; ${step})` }[loop.form];
    if (loop.form !== 'do' && writeInline(head, loop.body, indent)) return;
    write(`${head} {`, indent);
    writeBlock(loop.body, indent + INDENT);
    write(loop.form === 'do' ? `} while (${condition});` : '}', indent);
  }

  /** The type of a declaration that is slight enough to share a line with others: `float a = 0.0f, b = 0.0f;`. */
  function listedType(statement: Statement): string | undefined {
    if (
      statement.kind === 'assign'
        ? !statement.declares || statement.value.kind !== 'atom'
        : statement.kind !== 'declare' ||
          statement.shared ||
          (statement.alignment ?? 1) > alignmentOf(statement.target.type)
    ) {
      return undefined;
    }
    const type = 'target' in statement ? innermost(statement.target.type) : undefined;
    return type?.kind === 'scalar' ? style.declare(type, '') : undefined;
  }

  function extendList(declaration: string, type: string, indent: number): void {
    const joined = `${at(lines, -1).slice(0, -1)},${declaration.slice(type.length)};`;
    if (joined.length <= WIDTH) lines[lines.length - 1] = joined;
    else write(`${declaration};`, indent);
  }

  function writeBlock(block: Block, indent: number): void {
    names.scoped(() => {
      let open: string | undefined;
      for (const statement of block) {
        origin = statement.location ?? origin;
        const type = listedType(statement);
        if (type !== undefined && type === open) {
          extendList(at(simple(statement), 0), type, indent);
          continue;
        }
        open = type;
        if (statement.kind === 'if') writeIf(statement, indent);
        else if (statement.kind === 'loop') names.scoped(() => writeLoop(statement, indent));
        else for (const text of simple(statement)) write(`${text};`, indent);
      }
    });
  }

  writeBlock(body, INDENT);
  return presumed ? [...lines, OWN_LINE] : lines;
}

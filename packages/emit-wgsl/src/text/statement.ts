import { WIDTH, forEachStatement, truthOf, wrapCode, writesOf } from '@kerngrad/codegen';
import type { Block, If, Loop, Names, Statement, Variable } from '@kerngrad/codegen';
import { VOID, lookup } from '@kerngrad/ir';
import { createExpressionPrinter } from './expression';
import { typeText } from './types';

const INDENT = 2;
/** Deeper code is indented no further, so that the text stays linear in the size of the function. */
const DEEPEST_INDENT = 60;

/** The variables that are assigned after their declarations. */
export function reassignedIn(body: Block): Set<Variable> {
  const found = new Set<Variable>();
  forEachStatement(body, (statement) => {
    const isDeclaring = statement.kind === 'assign' && statement.declares;
    for (const variable of writesOf(statement).slice(isDeclaring ? 1 : 0)) found.add(variable);
  });
  return found;
}

/** WGSL rejects a `loop` with no way out. */
const exits = (block: Block, isNested = false): boolean =>
  block.some((each) => {
    if (each.kind === 'jump') return each.word === 'return' || (each.word === 'break' && !isNested);
    if (each.kind === 'loop') return exits(each.body, true);
    return each.kind === 'if' && exits([...each.then, ...each.otherwise], isNested);
  });

/** Prints a function's body, naming each variable as it is declared. */
export function printBody(
  body: Block,
  parameters: ReadonlyMap<Variable, string>,
  names: Names,
  hintFor: (variable: Variable) => string,
): string[] {
  const given = new Map(parameters);
  const reassigned = reassignedIn(body);
  const expression = createExpressionPrinter((variable) => lookup(given, variable));
  const lines: string[] = [];
  const write = (text: string, indent: number) => lines.push(...wrapCode(text, Math.min(indent, DEEPEST_INDENT)));

  function christen(variable: Variable): string {
    given.set(variable, names.claim(hintFor(variable)));
    return lookup(given, variable);
  }

  /** The text of a statement that holds no others, without its semicolon. */
  function simple(statement: Statement): string | undefined {
    switch (statement.kind) {
      case 'assign': {
        const { target, value } = statement;
        if (!statement.declares) return expression.assignment(lookup(given, target), value);
        return `${reassigned.has(target) ? 'var' : 'let'} ${christen(target)} = ${expression.text(value)}`;
      }
      case 'store': {
        const place = expression.place(statement.pointer);
        const { adds, value } = statement;
        return adds ? expression.compound(place, '+', value) : expression.assignment(place, value);
      }
      case 'evaluate':
        return (statement.value.type === VOID ? '' : '_ = ') + expression.text(statement.value);
      case 'jump':
        return statement.value ? `return ${expression.text(statement.value)}` : statement.word;
      case 'declare': {
        const type = typeText(statement.target.type);
        return `var ${christen(statement.target)}${statement.zeroed ? ` = ${type}()` : `: ${type}`}`;
      }
      case 'if':
      case 'loop':
      case 'parallel':
        return undefined;
    }
  }

  /** Writes `head { statement; }` if the block is one plain statement that fits on the line. */
  function writeInline(head: string, [only, ...others]: Block, indent: number): boolean {
    if (!only || others.length || only.kind === 'declare' || (only.kind === 'assign' && only.declares)) return false;
    const text = simple(only);
    if (text === undefined || indent + head.length + text.length + 6 > WIDTH) return false;
    write(`${head} { ${text}; }`, indent);
    return true;
  }

  function writeIf(statement: If, indent: number): void {
    const head = ({ condition }: If) => `if (${expression.text(condition)})`;
    if (!statement.otherwise.length && writeInline(head(statement), statement.then, indent)) return;
    let link = statement;
    for (let lead = ''; ; lead = '} else ') {
      write(`${lead}${head(link)} {`, indent);
      writeBlock(link.then, indent + INDENT);
      const [next, ...others] = link.otherwise;
      if (next?.kind !== 'if' || others.length) break;
      link = next;
    }
    if (link.otherwise.length) {
      write('} else {', indent);
      writeBlock(link.otherwise, indent + INDENT);
    }
    write('}', indent);
  }

  function writeLoop(loop: Loop, indent: number): void {
    const start = loop.head.map(simple).join();
    const condition = expression.text(loop.condition);
    const step = loop.step.map(simple).join();
    const plain = truthOf(loop.condition) === true && exits(loop.body) ? 'loop' : `while (${condition})`;
    const head = { do: 'loop', while: plain, for: `for (${start}; ${condition}; ${step})` }[loop.form];
    if (loop.form !== 'do' && writeInline(head, loop.body, indent)) return;
    write(`${head} {`, indent);
    writeBlock(loop.body, indent + INDENT);
    if (loop.form === 'do') write(`continuing { break if !(${condition}); }`, indent + INDENT);
    write('}', indent);
  }

  function writeBlock(block: Block, indent: number): void {
    names.scoped(() => {
      for (const statement of block) {
        if (statement.kind === 'if') writeIf(statement, indent);
        else if (statement.kind === 'loop') names.scoped(() => writeLoop(statement, indent));
        else write(`${simple(statement)};`, indent);
      }
    });
  }

  writeBlock(body, INDENT);
  return lines;
}

// The text of the recording copies. Each lies in its original's namespace, under a name of its own.
import { at, refuse, type Location } from '@kerngrad/ir';
import { layOut } from '../standalone';
import { CONSTRUCTOR, DESTRUCTOR, type TypeSyntax } from '../syntax/ast';
import type { Chunk } from '../syntax/split';
import { skipAngles, skipBrackets } from '../syntax/tokens';
import type { Context } from './context';
import { checkClass, checkFunctions, isTypeUse, methodChunks, rangeOfChunk, type Copies } from './copies';
import { declaredBy, type HostClass, type Member } from './declarations';
import { SUPPORT, type Edits } from './edits';
import type { Range } from './listing';
import { activeType, rangeOfType } from './retype';

export interface Printer {
  readonly copies: Copies;
  readonly typed: ReadonlySet<Location>;
  readonly edits: Edits;
  /** The name of a function's or a type's copy. */
  readonly renamed: (name: string) => string;
}

export const qualifiedName = ({ chunk, name }: Pick<Member, 'name'> & { chunk: Chunk | undefined }): string =>
  [...(chunk?.enclosure.namespaces.filter(Boolean) ?? []), name].join('::');

/** A type as the copies see it. */
export const withCopiedTypes = (type: string, { copies, renamed }: Printer): string =>
  type.replace(/\w+/g, (word) => (copies.typeNames.has(word) ? renamed(word) : word));

export const viewAs = (type: string, object: string): string => `${SUPPORT}::view<${type}>(${object})`;

/** The type of a global that the copies see as another. */
export function viewedType(member: Member, printer: Printer, cx: Context): string {
  const { declarator } = declaredBy(member, cx.all);
  const name = qualifiedName(member);
  if (member.owner)
    refuse(declarator.location, `the static field '${member.name}' is active`, 'Make it a global variable.');
  if (printer.typed.has(declarator.location)) return activeType(`decltype(${name})`);
  const spell = (syntax: TypeSyntax, of: string): string => {
    if (syntax.kind === 'qualified') return spell(syntax.type, of);
    if (syntax.kind === 'reference') return spell(syntax.to, of);
    if (syntax.kind === 'pointer') return `${spell(syntax.to, `${of}[0]`)}*`;
    if (syntax.kind === 'array')
      return `${SUPPORT}::Array<${spell(syntax.element, `${of}[0]`)}, sizeof ${of} / sizeof ${of}[0]>`;
    if (syntax.kind === 'class') return qualifiedName({ ...member, name: syntax.name?.text ?? '' });
    return cx.listing.tokens
      .slice(...rangeOfType(cx.listing, syntax))
      .map(({ text }) => text)
      .join(' ');
  };
  return withCopiedTypes(spell(declarator.type, name), printer);
}

/** A copy runs on the host alone, and may be included many times. */
function adjustHead({ chunk, name, owner }: Member, printer: Printer, cx: Context): void {
  const { edits } = printer;
  const { listing } = cx;
  const range = rangeOfChunk(chunk, cx);
  const nameAt = range[0] + (chunk.nameIndex ?? 0);
  let first = range[0];
  while (listing.text(first) === 'template') first = skipAngles(listing.tokens, first + 1) ?? first + 1;
  const isOutside = cx.all.chunks.includes(chunk);
  for (let i = first; i < nameAt; i++) {
    const text = listing.text(i);
    if (/^(__device__|__host__|__forceinline__|__noinline__|extern|"C"|inline)$/.test(text)) edits.set(i, '');
    if (text === 'constexpr' && edits.touches(range)) edits.set(i, '');
  }
  while (listing.text(first) === '[' && listing.text(first + 1) === '[') first = skipBrackets(listing.tokens, first);
  if (isOutside) edits.wrap([first, first + 1], 'inline ', '');
  if (owner || /^operator\W/.test(name)) return;
  let last = nameAt;
  while (listing.text(last + 1) === '::') last += 2;
  edits.set(last, printer.renamed(name));
}

/** Leaves out the code that the walk never came to. If that is called after all, the build fails. */
function dropUnreached(of: HostClass, edits: Edits, cx: Context): void {
  const reached = [...cx.facts.reached.values()].flat();
  for (const chunk of methodChunks(of)) {
    const name = chunk.names[0]?.name ?? '';
    const [start, end] = rangeOfChunk(chunk, cx);
    if (reached.some((member) => member.chunk === chunk) || (chunk.modifiers.has('constexpr') && chunk.body)) continue;
    const isImplied = name === CONSTRUCTOR || name === DESTRUCTOR || name.startsWith('operator');
    if (chunk.modifiers.has('friend') || (!isImplied && !reached.some((member) => member.name === name))) {
      edits.replace([start, end], '');
    } else if (chunk.body) {
      const colon = chunk.tokens.findIndex(({ text }, i) => text === ':' && i > (chunk.nameIndex ?? 0));
      edits.replace([start + (colon < 0 ? chunk.tokens.length : colon), end], ';');
    }
  }
}

function adjustClass(of: HostClass, chunk: Chunk, { edits, typed }: Printer, cx: Context): void {
  const { listing } = cx;
  const [start, end] = rangeOfChunk(chunk, cx);
  let open = start;
  while (listing.text(open) !== '{') open++;
  const close = skipBrackets(listing.tokens, open) - 1;
  checkClass(of, cx);
  dropUnreached(of, edits, cx);
  for (let i = start; i < close; i++) if (/^(private|protected)$/.test(listing.text(i))) edits.set(i, 'public');
  if (of.definition().syntax.key === 'class') edits.set(open, '{ public:');
  if (chunk.names.some(({ category }) => category === 'variable')) edits.replace([close + 1, end], ';');
  if (!cx.facts.passedClasses.has(of)) return;
  if ([...typed].some((key) => methodChunks(of).every((method) => !isIn(key, method, cx)) && isIn(key, chunk, cx)))
    refuse(of.location, `a kernel takes '${of.name}' by value, and it has an active field`, 'Keep that number apart.');
  const { head } = of.definition();
  const original = `::${qualifiedName(of)}${head.length > 0 ? `<${head.map(({ name }) => name).join(', ')}>` : ''}`;
  edits.set(close, `operator const ${original}&() const { return ${viewAs(`const ${original}`, '*this')}; } }`);
}

function isIn(location: Location, chunk: Chunk, cx: Context): boolean {
  const [start, end] = rangeOfChunk(chunk, cx);
  return cx.listing.indexOf(location) >= start && cx.listing.indexOf(location) < end;
}

function renameUses(printer: Printer, cx: Context): void {
  const { copies, edits, renamed } = printer;
  for (const [index, { callees, isQualified }] of cx.facts.calls) {
    const names = new Set([...callees].map(qualifiedName));
    const [callee] = callees;
    if (!callee || !copies.functions.has(callee)) continue;
    edits.set(index, renamed(isQualified || names.size > 1 ? callee.name : qualifiedName(callee)));
  }
  for (const member of copies.viewed) {
    const opening = `${SUPPORT}::view<${viewedType(member, printer, cx)}>(`;
    for (const [start, last] of cx.facts.globals.get(member)?.places ?? [])
      edits.wrap([start, last + 1], opening, ')', true);
  }
}

/** A trait such as `numeric_limits<decltype(x)>`, or one of a container's `value_type`, must not see an active type. */
function hideActiveTypes([start, end]: Range, edits: Edits, { listing }: Context): void {
  for (let i = start; i < end; i++) {
    const isArgument = listing.text(i) === 'decltype' && /^[<,=]$/.test(listing.text(i - 1));
    if (isArgument && listing.text(i - 2) !== 'forward')
      edits.wrap([i, skipBrackets(listing.tokens, i + 1)], `${SUPPORT}::Passive<`, '>');
    const type =
      listing.text(i) === 'typename' && listing.text(i + 1) !== '...' && listing.typeAt(listing.locationAt(i + 1));
    if (type && /^(value|element)_type$/.test(listing.text(type[1] - 1)) && listing.text(type[1] - 2) === '::')
      edits.wrap(type, `${SUPPORT}::Passive<`, '>', true);
  }
}

function inNamespaces(text: string, { enclosure }: Chunk): string {
  const heads = enclosure.namespaces.map((name) => `namespace ${name} {`.replace('  ', ' '));
  return [...heads, text, ...heads.map(() => '}')].join('\n');
}

/** Prints the copies that the companions need. `mentioned` is the text that these have of their own. */
export function printCopies(mentioned: string, printer: Printer, cx: Context): string {
  const { copies, edits, renamed } = printer;
  const { all, facts, listing } = cx;
  renameUses(printer, cx);
  const texts = new Map<Chunk, string>();
  const pending = [mentioned];
  const print = (chunk: Chunk) => {
    if (texts.has(chunk)) return;
    hideActiveTypes(rangeOfChunk(chunk, cx), edits, cx);
    const respell = (i: number) => (isTypeUse(i, copies.typeNames, cx) ? renamed(listing.text(i)) : listing.text(i));
    const text = layOut(edits.apply(rangeOfChunk(chunk, cx), respell));
    texts.set(chunk, text);
    pending.push(text);
  };
  const printed = new Set<Member>();
  const printFunctions = (isChosen: (member: Member) => boolean) => {
    const groups = [...facts.reached].filter(([definition]) => isChosen(definition));
    for (const [definition, group] of groups) {
      printed.add(definition);
      for (const member of group) adjustHead(member, printer, cx);
    }
    for (const [, group] of groups) for (const { chunk } of group) if (all.chunks.includes(chunk)) print(chunk);
  };
  printFunctions((member) => copies.functions.has(member));
  const needed = new Set<string>();
  for (const text of pending) {
    const words = new Set(text.match(/\w+/g));
    for (const name of copies.typeNames) {
      if (needed.has(name) || !words.has(renamed(name))) continue;
      needed.add(name);
      for (const of of [...copies.classes].filter((each) => each.name === name)) {
        const isInside = (owner: HostClass | undefined): boolean =>
          owner !== undefined && (owner === of || isInside(owner.outer));
        printFunctions(
          (member) =>
            isInside(member.owner) ||
            (of.chunk !== undefined && isIn(at(member.chunk.tokens, 0).location, of.chunk, cx)),
        );
        if (of.chunk) adjustClass(of, of.chunk, printer, cx);
      }
      for (const chunk of all.chunks) {
        const declares = chunk.names.some((each) => each.name === name && /^(class|alias)$/.test(each.category));
        if (declares && chunk.template !== 'instantiation') print(chunk);
      }
    }
  }
  checkFunctions(
    (member) => printed.has(member) || (member.owner?.chunk === undefined && member.owner !== undefined),
    cx,
  );
  return all.chunks
    .flatMap((chunk) => (texts.has(chunk) ? inNamespaces(texts.get(chunk) ?? '', chunk) : []))
    .join('\n\n');
}

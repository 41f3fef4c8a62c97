import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { ENTRY_POINTS, specifierOf } from '../tsup.config';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const IN_FULL = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
const printer = ts.createPrinter({ removeComments: true });

const textOf = (node: ts.Node): string =>
  printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()).replace(/\s+/g, ' ');

const typeOf = (checker: ts.TypeChecker, symbol: ts.Symbol): string =>
  checker.typeToString(checker.getTypeOfSymbol(symbol), undefined, IN_FULL);

const isListed = ({ valueDeclaration: node }: ts.Symbol): boolean =>
  !node || !(node.getSourceFile().isDeclarationFile || ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private);

/** The public members, with those that are inherited, except from the language's own classes. */
function membersOf(checker: ts.TypeChecker, symbol: ts.Symbol): string[] {
  return checker
    .getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol))
    .filter(isListed)
    .map((member) => {
      const mark = member.flags & ts.SymbolFlags.Optional ? '?' : '';
      return `  ${checker.symbolToString(member)}${mark}: ${typeOf(checker, member)}`;
    })
    .sort();
}

function describe(checker: ts.TypeChecker, exported: ts.Symbol): string[] {
  const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  const alias = symbol.declarations?.find(ts.isTypeAliasDeclaration);
  if (alias && ts.isIndexedAccessTypeNode(alias.type)) {
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    return [
      `type ${exported.name} = ${checker.typeToString(type, undefined, IN_FULL | ts.TypeFormatFlags.InTypeAlias)}`,
    ];
  }
  if (alias) return [textOf(alias).replace(/^export |;$/g, '')];
  if (symbol.flags & ts.SymbolFlags.Interface) return [`interface ${exported.name}`, ...membersOf(checker, symbol)];
  if (symbol.flags & ts.SymbolFlags.Class) return [`class ${exported.name}`, ...membersOf(checker, symbol)];
  return [`${exported.name}: ${typeOf(checker, symbol)}`];
}

/** Every name that users can import, with its type. */
export function apiReport(): string {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson({ ...config.compilerOptions, baseUrl: ROOT }, ROOT);
  const program = ts.createProgram(
    Object.values(ENTRY_POINTS).map((path) => join(ROOT, path)),
    options,
  );
  const checker = program.getTypeChecker();

  const sections = Object.entries(ENTRY_POINTS).map(([entry, path]) => {
    const source = program.getSourceFile(join(ROOT, path));
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`${path} exports nothing`);
    const exports = checker.getExportsOfModule(module).toSorted((a, b) => (a.name < b.name ? -1 : 1));
    return [`## ${specifierOf(entry)}`, ...exports.flatMap((each) => describe(checker, each))].join('\n');
  });
  return `# Every name that kerngrad exports, with its type\n\n${sections.join('\n\n').replaceAll(ROOT, '')}\n`;
}

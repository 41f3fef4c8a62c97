import type { Expression, ExpressionOf, Mentions, TypeSyntax } from './ast';

/** The names in a pattern, apart from those of members and those that an expansion inside it has to itself. */
export function mentionsIn(pattern: Expression | TypeSyntax): Mentions {
  const found = new Set<string>();
  (function visit(node: unknown): void {
    if (typeof node !== 'object' || node === null || ('expands' in node && node.expands)) return;
    if ('identifier' in node) found.add(String(node.identifier));
    const isMember = 'kind' in node && node.kind === 'member';
    const member = isMember ? (node as ExpressionOf<'member'>) : undefined;
    (member ? [member.base, member.name.last.arguments] : Object.values(node)).forEach(visit);
  })(pattern);
  return found;
}

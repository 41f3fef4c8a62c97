import fc from 'fast-check';
import { STATEMENTS } from './control';
import { EXPRESSIONS } from './expressions';
import { HAZARDS } from './hazards';
import { SHAPES } from './shapes';
import type { Form, Node, Program } from './tree';

const DEEPEST = 3;

const seed = fc.noBias(fc.nat());
const exactly = <T>(count: number, item: () => fc.Arbitrary<T>) => fc.tuple(...Array.from({ length: count }, item));

function nodeOf(
  forms: readonly [string, Form<unknown>][],
  operand: () => fc.Arbitrary<Node>,
  body: () => fc.Arbitrary<Node[]>,
): fc.Arbitrary<Node> {
  return fc.oneof(
    ...forms.map(([form, { weight, operands = 0, bodies = 0 }]) => ({
      weight,
      arbitrary: fc.record({
        form: fc.constant(form),
        seed,
        operands: exactly(operands, operand),
        bodies: exactly(bodies, body),
      }),
    })),
  );
}

function expression(depth: number): fc.Arbitrary<Node> {
  const inner = depth > 0 ? expression(depth - 1) : undefined;
  const forms = Object.entries(EXPRESSIONS).filter(([, form]) => inner || !form.operands);
  return nodeOf(
    forms,
    () => inner ?? fc.constantFrom(),
    () => fc.constant([]),
  );
}

function statements(depth: number, maxLength: number): fc.Arbitrary<Node[]> {
  const operand = expression(2);
  const inner = depth > 0 ? statements(depth - 1, 3) : fc.constant<Node[]>([]);
  const forms = Object.entries(STATEMENTS)
    .filter(([, form]) => depth > 0 || !form.bodies)
    .filter(([name]) => depth === DEEPEST || !(name in SHAPES));
  return fc.array(
    nodeOf(
      forms,
      () => operand,
      () => inner,
    ),
    { minLength: 1, maxLength, size: 'max' },
  );
}

const helper = fc.record({
  form: fc.constant('helper'),
  seed,
  operands: fc.tuple(expression(2)),
  bodies: fc.tuple(statements(2, 4)),
});

type Plain = Omit<Program, 'hazards'>;

const freeProgram: fc.Arbitrary<Plain> = fc.record({
  seed,
  helpers: fc.array(helper, { maxLength: 3 }),
  body: statements(DEEPEST, 9),
});

const aFewStatements = fc.oneof(fc.constant([]), statements(0, 2), statements(1, 2));

/** A real kernel's shape with little around it, since one stray statement can rule a fast path out. */
const shapedProgram: fc.Arbitrary<Plain> = fc
  .tuple(
    seed,
    aFewStatements,
    nodeOf(
      Object.entries(SHAPES),
      () => expression(1),
      () => fc.constant([]),
    ),
    aFewStatements,
  )
  .map(([seed, before, node, after]) => ({ seed, helpers: [], body: [...before, node, ...after], shape: node.form }));

const plainProgram = fc.oneof({ weight: 2, arbitrary: freeProgram }, { weight: 1, arbitrary: shapedProgram });

/** For each hazard, nothing or a statement that has it. */
const hazards = fc.tuple(
  ...HAZARDS.map(({ name, percent, statements }) => {
    const node = nodeOf(
      Object.entries(statements),
      () => expression(1),
      () => fc.constant([]),
    );
    return fc.oneof(
      { weight: percent, arbitrary: node.map((statement) => [{ name, statement }]) },
      { weight: 100 - percent, arbitrary: fc.constant([]) },
    );
  }),
);

const program = fc.tuple(plainProgram, hazards).map(([plain, drawn]): Program => {
  const chosen = drawn.flat();
  const insert = (body: readonly Node[], node: Node) => body.toSpliced(node.seed % (body.length + 1), 0, node);
  const body = chosen.map(({ statement }) => statement).reduce(insert, plain.body);
  return { ...plain, body, hazards: chosen.map(({ name }) => name) };
});

/** The program that a number stands for. */
export const programFor = (number: number): Program =>
  fc.sample(program, { seed: number, numRuns: 1, unbiased: true }).reduce((only) => only);

function* smallerLists(nodes: readonly Node[]): Generator<readonly Node[]> {
  for (let size = nodes.length; size > 0; size >>= 1) {
    for (let start = 0; start < nodes.length; start += size) yield nodes.toSpliced(start, size);
  }
  for (const [i, node] of nodes.entries()) {
    if (node.form !== 'helper') for (const body of node.bodies) yield nodes.toSpliced(i, 1, ...body);
    for (const smaller of smallerNodes(node)) yield nodes.with(i, smaller);
  }
}

function* smallerNodes(node: Node): Generator<Node> {
  for (const [i, body] of node.bodies.entries()) {
    for (const smaller of smallerLists(body)) yield { ...node, bodies: node.bodies.with(i, smaller) };
  }
  for (const [i, operand] of node.operands.entries()) {
    for (const smaller of [...operand.operands, ...smallerNodes(operand)]) {
      yield { ...node, operands: node.operands.with(i, smaller) };
    }
  }
}

/**
 * Smaller programs, the boldest cuts first. fast-check's own shrinking cannot put a body in place of its statement
 * or an operand in place of its expression, which is what makes a failure short.
 */
export function* smallerPrograms(whole: Program): Generator<Program> {
  for (const body of smallerLists(whole.body)) yield { ...whole, body };
  for (const helpers of smallerLists(whole.helpers)) yield { ...whole, helpers };
}

// Puts short runs of tokens to ANTLR's SLL prediction, and tabulates its answers for the front end's `Predictor`.
import {
  ATNSimulator,
  DFA,
  NoViableAltException,
  ParserATNSimulator,
  ParserRuleContext,
  PredictionContextCache,
  PredictionMode,
  RuleTransition,
  Token,
  type ATN,
  type DFAState,
  type Parser,
  type TokenStream,
} from 'antlr4ng';

/** The states of a decision that are tabulated, nearest first. Brackets nest, so some decisions have no end of them. */
const MAX_STATES = 64;

const READS_ON = new Error('the tokens do not decide');

/** What prediction needs of a stream. It throws rather than go past the last token. */
function streamOf(types: readonly number[]): TokenStream {
  const stream = {
    index: 0,
    LA: () => types[stream.index],
    LT: () => ({}),
    get: () => ({}),
    consume() {
      if (++stream.index === types.length) throw READS_ON;
    },
    seek: (index: number) => (stream.index = index),
    mark: () => 0,
    release: () => undefined,
  };
  return stream as unknown as TokenStream;
}

/** One decision's table, at one precedence. */
function tabulate(atn: ATN, automata: DFA[], dfa: DFA, precedence: number): number[][] {
  const parser = { getPrecedence: () => precedence, precpred: (_: unknown, level: number) => level >= precedence };
  const simulator = new ParserATNSimulator(parser as unknown as Parser, atn, automata, new PredictionContextCache());
  simulator.predictionMode = PredictionMode.SLL;

  function alternativeFor(types: readonly number[]): number | undefined {
    try {
      return simulator.adaptivePredict(streamOf(types), dfa.decision, ParserRuleContext.empty);
    } catch (error) {
      if (error === READS_ON || error instanceof NoViableAltException) return undefined;
      throw error;
    }
  }

  const start = () => (dfa.isPrecedenceDfa ? dfa.getPrecedenceStartState(precedence) : dfa.s0);
  /** Each state, with tokens that lead to it. */
  const found: { state?: DFAState; path: readonly number[] }[] = [{ path: [] }];

  function step(from: (typeof found)[number], type: number): number {
    const path = [...from.path, type];
    const alternative = alternativeFor(path);
    const state = (from.state ?? start())?.edges[type + 1];
    // Syntax errors are left to ANTLR.
    if (!state || state === ATNSimulator.ERROR) return 0;
    if (state.isAcceptState) return alternative ?? 0;
    if (type === Token.EOF) return 0;
    if (found.length < MAX_STATES && !found.some((each) => each.state === state)) found.push({ state, path });
    return -Math.max(
      0,
      found.findIndex((each) => each.state === state),
    );
  }

  const types = Array.from({ length: atn.maxTokenType + 2 }, (_, i) => Token.EOF + i);
  const rows: number[][] = [];
  for (const from of found) rows.push(types.map((type) => step(from, type)));
  return rows;
}

/** The source of a module with the tables of these decisions. */
export function tabulatePredictions(atn: ATN, decisions: readonly number[]): string {
  const automata = atn.decisionToState.map((state, decision) => new DFA(state, decision));
  const calls = atn.states
    .flatMap((state) => state?.transitions ?? [])
    .filter((each) => each instanceof RuleTransition);
  const highest = Math.max(...calls.map(({ precedence }) => precedence));
  const hasPrecedence = ({ atnStartState }: DFA) =>
    atn.ruleToStartState[atnStartState?.ruleIndex ?? -1]?.isLeftRecursiveRule;

  const entries = automata
    .filter(({ decision }) => decisions.includes(decision))
    .map((dfa) => {
      const tables = Array.from({ length: hasPrecedence(dfa) ? highest + 1 : 1 }, (_, precedence) =>
        JSON.stringify(tabulate(atn, automata, dfa, precedence)).replaceAll('],[', '],\n     ['),
      );
      return `  ${dfa.decision}: [\n    ${(new Set(tables).size === 1 ? tables.slice(0, 1) : tables).join(',\n    ')},\n  ],`;
    });
  return `import type { Tables } from '../syntax/predictor';\n\nexport const TABLES: Tables = {\n${entries.join('\n')}\n};\n`;
}

// ANTLR learns which alternative to take as it parses, and learning takes longer than compiling a small file.
// tools/tabulate-predictions.ts asks it beforehand, so it starts only at a choice that needs an unusually long look ahead.
import {
  DFA,
  ParserATNSimulator,
  PredictionContextCache,
  PredictionMode,
  type ATN,
  type Parser,
  type ParserRuleContext,
  type TokenStream,
} from 'antlr4ng';
import { CudaParser } from '../generated/CudaParser';
import { TABLES } from '../generated/predictions';

/**
 * For each decision, a table for each precedence, or one for all. A table has a row for each state, from the start,
 * and a column for each token type, from EOF. A cell is an alternative, or minus the next row, or 0 for unknown.
 */
export type Tables = Readonly<Record<number, readonly (readonly (readonly number[])[])[]>>;

/** The alternative that SLL prediction chooses, or 0 if the tables do not say. */
function lookUp(input: TokenStream, decision: number, precedence: number): number {
  const tables = TABLES[decision] ?? [];
  const table = tables[tables.length > 1 ? precedence : 0];
  for (let row = 0, ahead = 1; ; ahead++) {
    const cell = table?.[row]?.[input.LA(ahead) + 1] ?? 0;
    if (cell >= 0) return cell;
    row = -cell;
  }
}

/** The part of ANTLR's simulator that a parser uses. */
export class Predictor implements Pick<ParserATNSimulator, 'atn' | 'predictionMode' | 'reset' | 'adaptivePredict'> {
  predictionMode: number = PredictionMode.SLL;
  #simulator: ParserATNSimulator | undefined;

  constructor(private readonly parser: Parser) {}

  get atn(): ATN {
    return CudaParser._ATN;
  }

  reset(): void {
    this.#simulator?.reset();
  }

  adaptivePredict(input: TokenStream, decision: number, context: ParserRuleContext | null): number {
    const known = this.predictionMode === PredictionMode.SLL && lookUp(input, decision, this.parser.getPrecedence());
    if (known) return known;
    const learnt = () => this.atn.decisionToState.map((state, index) => new DFA(state, index));
    this.#simulator ??= new ParserATNSimulator(this.parser, this.atn, learnt(), new PredictionContextCache());
    this.#simulator.predictionMode = this.predictionMode;
    return this.#simulator.adaptivePredict(input, decision, context);
  }
}

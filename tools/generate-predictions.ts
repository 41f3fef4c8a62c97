// Puts short runs of tokens to ANTLR's SLL prediction, and tabulates its answers for syntax/predictor.ts.
import {
  ATNSimulator,
  DFA,
  ParserATNSimulator,
  ParserRuleContext,
  PredictionContextCache,
  PredictionMode,
  Token,
  type DFAState,
  type Parser,
  type TokenStream,
} from 'antlr4ng';
import { CudaParser } from '../packages/frontend/src/generated/CudaParser';

/** How many states of a decision are tabulated, nearest first. Brackets nest, so some decisions have no end of them. */
const STATES_A_DECISION = 24;

const atn = CudaParser._ATN;
const TOKEN_TYPES = Array.from({ length: atn.maxTokenType + 2 }, (_, i) => Token.EOF + i);

/** An alternative if positive, `-1 - index` of the state that reads on if negative, and 0 if unknown. */
type Step = number;

/** Makes public the single steps that `adaptivePredict` is made of. */
class Explorer extends ParserATNSimulator {
  constructor(
    private readonly dfa: DFA,
    precedence: number,
  ) {
    const parser = { getPrecedence: () => precedence, precpred: (_: unknown, level: number) => level >= precedence };
    super(parser as unknown as Parser, atn, [], new PredictionContextCache());
    this.predictionMode = PredictionMode.SLL;
  }
}

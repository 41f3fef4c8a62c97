export { applyRules, namesIn } from './apply-rules';
export { callCompanions, type CompanionRule } from './call-companions';
export { customSlopes } from './custom-slopes';
export { applyAccumulationPolicies, applyLoopPolicies, type AccumulationPolicy, type LoopPolicy } from './policies';

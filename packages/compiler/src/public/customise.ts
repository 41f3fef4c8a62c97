export { customSlopes, type AccumulationPolicy, type CompanionRule, type LoopPolicy } from '@kerngrad/customise';

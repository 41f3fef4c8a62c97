export { activity, declareCompanions } from '@kerngrad/activity';

export { innerTangents, tangent } from '@kerngrad/tangent';

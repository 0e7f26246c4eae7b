export { packageCsar } from '../loader/csar.js';

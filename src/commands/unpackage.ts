export { unpackageCsar } from '../loader/csar.js';

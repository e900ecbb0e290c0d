// A Jest transformer for large packages. Jest would load and warm up each of them again for every test file. This leaves
// them to Node, which does so once for each worker. The project's own modules are still new in every file.
import { hash } from 'node:crypto';

export default {
  process: (_source, path) => ({ code: `module.exports = requireOutsideJest(${JSON.stringify(path)});` }),
  getCacheKey: (_source, path) => hash('sha1', path),
};

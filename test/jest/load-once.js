// A Jest transformer for large packages. Jest would load and warm up each of them again for every test file. This
// leaves them to Node, which does so once for each worker. The project's own modules are still new in every file.
import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

export default {
  process(_source, path, { supportsStaticESM }) {
    const loaded = `requireOutsideJest(${JSON.stringify(path)})`;
    if (!supportsStaticESM) return { code: `module.exports = ${loaded};` };
    const exports = Object.keys(require(path)).map(
      (name, index) => `const value${index} = loaded.${name}; export { value${index} as ${name} };`,
    );
    return { code: [`const loaded = ${loaded};`, ...exports].join('\n') };
  },
  getCacheKey: (_source, path, { supportsStaticESM }) =>
    hash('sha1', [path, statSync(path).ctimeMs, supportsStaticESM].join()),
};

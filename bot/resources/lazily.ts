import type { Row } from './row.ts';

type Inspect = Row['inspect'];

/**
 * Imports a service's inspectors on first use, so that its client is loaded only when its type is met. They are a file
 * of their own because the bundler keeps the whole of a package that is itself imported with `import()`.
 */
export const lazily =
  <Name extends string>(load: () => Promise<Record<NoInfer<Name>, Inspect>>, name: Name): Inspect =>
  async (...args) =>
    (await load())[name](...args);

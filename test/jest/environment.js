// Jest's Node environment, made to work with the packages that load-once.js keeps outside its sandbox.
import { createRequire } from 'node:module';
import process from 'node:process';
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

const BUILT_INS = 'Array, Boolean, Date, Error, JSON, Map, Math, Number, Object, Promise, RegExp, Set, String, Symbol';

export default class extends TestEnvironment {
  #env = { ...process.env };

  constructor(config, context) {
    super(config, context);
    const sandbox = this.global;
    sandbox.requireOutsideJest = createRequire(import.meta.url);

    // Both sides must see the same variables, and know each other's dates and errors.
    sandbox.process.env = process.env;
    Object.setPrototypeOf(sandbox.Error.prototype, Error.prototype);
    Object.assign(sandbox, { Date, Error });

    // A sandbox's globals are slow to look up, and its constants are not.
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }

  async teardown() {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, this.#env);
    await super.teardown();
  }
}

import { asJson, type Terminal } from './terminal.ts';

/** Makes standard output exactly one JSON object, however the command ends. */
export class JsonOutput {
  /** What an error is printed with. A command that has something to show replaces it. */
  soFar = (): object => ({ blockers: [] });
  /** It prints only the first text that it is given. */
  readonly terminal: Terminal;
  private readonly interruption = new AbortController();

  constructor(outer: Terminal) {
    let hasPrinted = false;
    const print = (text: string): void => {
      if (!hasPrinted) outer.print(text);
      hasPrinted = true;
    };
    this.terminal = { ...outer, print };
    outer.beforeSignal?.((signal) => {
      this.interruption.abort(new Error(`Interrupted by ${signal}`));
      this.printError(`Interrupted by ${signal}.`);
    });
  }

  /** The process lives until its output has been read, and must change nothing meanwhile. */
  get interrupted(): AbortSignal {
    return this.interruption.signal;
  }

  printError(error: string): void {
    this.terminal.print(asJson({ ...this.soFar(), finished: false, error }));
  }
}

import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { join } from 'node:path';

export const DIST = join(import.meta.dirname, '../../dist');

export const OFFLINE = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
};

/** Runs Node to its end, whatever its exit status. */
export function node(words: string[], env = {}): Promise<{ milliseconds: number; stdout: string; stderr: string }> {
  const start = performance.now();
  return new Promise((resolve) =>
    execFile(process.execPath, words, { env: { ...OFFLINE, ...env }, maxBuffer: 2 ** 28 }, (_error, stdout, stderr) =>
      resolve({ milliseconds: performance.now() - start, stdout, stderr }),
    ),
  );
}

export const middleOf = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function median(runs: number, measure: () => Promise<number>) {
  const values = [];
  while (values.length < runs) values.push(await measure());
  return middleOf(values);
}

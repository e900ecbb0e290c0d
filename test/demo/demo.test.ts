import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { SCENARIOS } from './scenarios/index.ts';

const demo = (...words: string[]) =>
  promisify(execFile)(process.execPath, ['--import', 'tsx', join(import.meta.dirname, 'main.ts'), ...words], {
    env: process.env,
  });

test('the demo shows the message, clicks, says what was left alone, and takes an environment down', async () => {
  const { stdout } = await demo();
  expect(stdout).toMatch(
    /DELETE_FAILED.*could not be deleted.*Clicking \[.*is DELETE_COMPLETE\.\nLeft alone.*shared-db.*5 stacks are deleted/s,
  );
});

test('the demo lists its scenarios, and names them when it is asked for another', async () => {
  const names = [...SCENARIOS.map(({ name }) => name), 'environment'];
  expect((await demo('--list')).stdout.match(/^\S+/gm)).toEqual(names);
  await expect(demo('kedda')).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining(names.join(', ')) });
});

// The shell scripts of the manual's workflows. They need jq, so `npm test` leaves them to `.ci/run`.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { useCommandLine } from '../cli/run.ts';
import * as build from '../stand-in/index.ts';

const cli = useCommandLine();
const tags = { repository: 'o/r' };
const [onClose, nightly] = [...readFileSync('docs/pipelines.md', 'utf8').matchAll(/run: \|\n(.*?)```/gs)].map(
  ([, script]) => script,
);

/** The fake `unstuck` repeats the real answer to the dry run, and records each other call. */
async function runScript(script, gh) {
  const { status, out } = await cli.run(['delete', 'pr-*', '--tag', 'repository=o/r', '--dry-run', '--json']);
  const cwd = mkdtempSync(join(tmpdir(), 'unstuck-workflow-'));
  const program = (name, text) => writeFileSync(join(cwd, name), `#!/bin/bash\n${text}\n`, { mode: 0o755 });
  writeFileSync(join(cwd, 'answer'), out);
  program('unstuck', `if [[ $* == *--dry-run* ]]; then cat answer; exit ${status}; fi; echo "$*" >> deletes`);
  program('gh', gh);
  const env = {
    PATH: `${cwd}:${process.env.PATH}`,
    NUMBER: '1',
    GITHUB_REPOSITORY: 'o/r',
    GITHUB_STEP_SUMMARY: 'summary',
  };
  const result = spawnSync('bash', ['-e', '-c', script], { cwd, env });
  const deletes = existsSync(join(cwd, 'deletes')) ? readFileSync(join(cwd, 'deletes'), 'utf8').trim().split('\n') : [];
  rmSync(cwd, { recursive: true });
  return { status: result.status, deletes };
}

test('the nightly job deletes only a closed pull request’s environment', async () => {
  ['pr-1-app', 'pr-12-app'].forEach((name) => build.addStack(cli.account, name, { tags }));

  expect(await runScript(nightly, '[ $3 = 1 ] && echo MERGED || echo OPEN')).toEqual({
    status: 0,
    deletes: [expect.stringContaining('pr-1-*')],
  });
});

test('the close job leaves a pull request that has been reopened', async () => {
  build.addStack(cli.account, 'pr-1-app', { tags });

  expect((await runScript(onClose, 'echo OPEN')).deletes).toEqual([]);
  expect((await runScript(onClose, 'echo CLOSED')).deletes).toHaveLength(1);
});

test('the nightly job fails if gh does', async () => {
  build.addStack(cli.account, 'pr-1-app', { tags });

  expect((await runScript(nightly, 'echo "HTTP 403" >&2; exit 1')).status).not.toBe(0);
});

test('the nightly job passes when there is no environment', async () => {
  expect((await runScript(nightly, 'echo OPEN')).status).toBe(0);
});

test('the nightly job catches a volume that a cancelled job left', async () => {
  const stack = build.addStack(cli.account, 'pr-1-eks', { tags });
  build.addClaimVolume(cli.account, { cluster: build.addCluster(build.addNetwork(stack), { stack, name: 'lab' }) });
  expect(stack.deleteAndWait()).toBe('DELETE_COMPLETE');

  expect((await runScript(nightly, 'echo MERGED')).deletes).toHaveLength(1);
});

test('one environment that hangs cannot use up the nightly job’s two hours', async () => {
  build.addStack(cli.account, 'pr-1-app', { tags });

  expect((await runScript(nightly, 'echo MERGED')).deletes[0]).toContain('--timeout');
});

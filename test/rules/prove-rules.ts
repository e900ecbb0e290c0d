// Breaks each safety rule in a copy of the project, and fails unless that rule's own tests notice.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const switchingOff = (file: string, name: string) => ({
  what: `${name} is switched off`,
  file: `bot/core/rules/${file}.ts`,
  from: `export const ${name}: Rule =`,
  to: `export const ${name}: Rule = () => () => undefined; const off: Rule =`,
});

const editing = (what: string, file: string, from: string, to: string) => ({ what, file: `bot/${file}.ts`, from, to });

const BREAKS = [
  { rule: 1, ...switchingOff('permission', 'intent') },
  { rule: 2, ...switchingOff('permission', 'liveStack') },
  { rule: 3, ...switchingOff('permission', 'neverForce') },
  { rule: 4, ...switchingOff('permission', 'protectedTarget') },
  { rule: 4, ...switchingOff('checked', 'protection') },
  { rule: 5, ...switchingOff('checked', 'otherOwners') },
  { rule: 6, ...switchingOff('checked', 'unknownIsNotAbsent') },
  { rule: 7, ...switchingOff('checked', 'clusterClaims') },
  { rule: 7, ...switchingOff('checked', 'reusedName') },
  { rule: 8, ...switchingOff('purpose', 'noFutileDamage') },
  { rule: 8, ...switchingOff('purpose', 'keepHeldVpc') },
  { rule: 8, ...switchingOff('purpose', 'keepWorkloadsConnected') },
  { rule: 8, ...switchingOff('purpose', 'keepSignOfWorkload') },
  { rule: 9, ...switchingOff('purpose', 'onlyWhatBlocks') },
  { rule: 10, ...editing('an approval never expires', 'core/rules/approval', 'now < expiresAt', 'true') },
  { rule: 10, ...editing('an approval covers new risks', 'core/rules/approval', 'accepted.includes(risk)', 'true') },
  { rule: 11, ...switchingOff('permission', 'noLentPermissions') },
  { rule: 12, ...switchingOff('retry', 'retryIsADelete') },
  { rule: 12, ...switchingOff('retry', 'retryDeletesData') },
  { rule: 12, ...switchingOff('retry', 'askAfterRescue') },
  { rule: 12, ...switchingOff('retry', 'remainingIsHeld') },
  {
    rule: 12,
    ...editing('an old request covers data', 'engine/retry/index', 'missingIntent(situation) === undefined', 'true'),
  },
  {
    rule: 12,
    ...editing('an approval covers any data store', 'engine/retry/index', 'risksOfRetry(retry, destroys)', '[]'),
  },
];

/** Where a rule's tests are, unless they are all in rules.test.ts. */
const FILES = { 8: ['rules', 'connectivity'], 12: ['retry', 'remaining'] };

const root = join(import.meta.dirname, '../..');
const copy = mkdtempSync(join(tmpdir(), 'unstuck-rules-'));

function failuresOf(tests: string, files = ['rules', ...Object.values(FILES).flat()]): number {
  const results = join(copy, 'results.json');
  const words = [
    'test',
    '--',
    '--runInBand',
    ...files.map((name) => `test/rules/${name}.test.ts`),
    '-t',
    tests,
    '--json',
    `--outputFile=${results}`,
  ];
  rmSync(results, { force: true });
  spawnSync('npm', words, { cwd: copy });
  const { numFailedTests, numRuntimeErrorTestSuites } = JSON.parse(readFileSync(results, 'utf8'));
  if (numRuntimeErrorTestSuites > 0) throw new Error(`The tests of "${tests}" could not run.`);
  return numFailedTests;
}

try {
  for (const name of ['bot', 'test', 'package.json']) cpSync(join(root, name), join(copy, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
  if (failuresOf('rule') > 0) throw new Error('The tests fail before anything is broken.');

  for (const { rule, what, file, from, to } of BREAKS) {
    const source = readFileSync(join(copy, file), 'utf8');
    if (!source.includes(from)) throw new Error(`${file} no longer has "${from}".`);
    writeFileSync(join(copy, file), source.replace(from, to));
    const failures = failuresOf(`^rule ${rule}:`, FILES[rule] ?? ['rules']);
    writeFileSync(join(copy, file), source);
    console.log(`Rule ${rule}, when ${what}: ${failures} of its tests fail.`);
    if (failures === 0) process.exitCode = 1;
  }
} finally {
  rmSync(copy, { recursive: true, force: true });
}

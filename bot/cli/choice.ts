// From the command line's words to a choice, and to a connection that can reach it.
import type { Aws } from '../aws/aws.ts';
import type { Limits } from '../aws/calls.ts';
import { Regions } from '../aws/regions.ts';
import { type Choice, parseTags, parseWords } from '../core/choice.ts';
import type { Clock } from '../core/time.ts';
import { checkAccounts } from '../engine/chosen/matching.ts';
import type { JsonOutput } from './json-output.ts';
import { askedRegion, type CommonOptions, UsageError, withAws } from './session.ts';

export interface ChoiceOptions extends CommonOptions {
  tag?: string[];
  app?: string[];
}

const regionsIn = ({ targets, assemblies }: Choice): (string | undefined)[] =>
  [...targets, ...assemblies.flatMap(({ stacks }) => stacks)].map(({ region }) => region);

/** A choice that gives the region of each of its parts needs no default one. */
const regionOf = (choice: Choice): string | undefined =>
  choice.patterns.length === 0 && regionsIn(choice).every(Boolean) ? regionsIn(choice)[0] : undefined;

export async function choiceFrom(words: string[], options: ChoiceOptions, json?: JsonOutput): Promise<Choice> {
  const { tag = [], app = [] } = options;
  if (words.length + tag.length + app.length === 0) throw new UsageError('Give a target, a pattern, --tag or --app.');
  const isPlain = words.length === 1 && !words[0]?.includes('*') && tag.length + app.length === 0;
  if (json && !isPlain) json.soFar = () => ({ stacks: [], blockers: [] });
  const assemblies = app.map(async (typed) => {
    const directory = typed.trim();
    if (directory === '') throw new UsageError('--app takes a folder, and was given an empty name.');
    return { directory, stacks: await (await import('./assembly.ts')).readAssembly(directory) };
  });
  const choice = { assemblies: await Promise.all(assemblies), ...parseWords(words), tags: parseTags(tag) };
  // Where nothing needs a default region, --region can only have been meant for the targets.
  const asked = askedRegion(options);
  const elsewhere = asked && regionOf(choice) && regionsIn(choice).find((region) => region !== asked);
  if (elsewhere) throw new UsageError(`The target is in ${elsewhere}, but --region says ${asked}.`);
  return choice;
}

/** The words that make the same choice again, in a shell with any default region. */
export const wordsFor = (choice: Choice, defaultRegion: string): string[] => [
  ...choice.words,
  ...choice.assemblies.flatMap(({ directory }) => ['--app', directory]),
  ...Object.entries(choice.tags).flatMap(([key, value]) => ['--tag', `${key}=${value}`]),
  ...(regionOf(choice) ? [] : ['--region', defaultRegion]),
];

export const withRegions = <Result>(
  options: CommonOptions,
  choice: Choice,
  limits: { clock: Clock } & Omit<Limits, 'pacer'>,
  work: (regions: Regions) => Promise<Result>,
): Promise<Result> =>
  withAws(options, { ...limits, region: regionOf(choice) }, async (aws: Aws) => {
    const regions = new Regions(aws);
    try {
      await checkAccounts(aws, choice);
      return await work(regions);
    } finally {
      regions.close();
    }
  });

// From the command line's words to a choice, and to a connection that can reach it.
import type { Aws } from '../aws/aws.ts';
import type { Limits } from '../aws/calls.ts';
import { Regions } from '../aws/regions.ts';
import { type Choice, parseTags, parseWords } from '../core/choice.ts';
import type { Clock } from '../core/time.ts';
import { checkAccounts } from '../engine/chosen/matching.ts';
import { askedRegion, type CommonOptions, UsageError, withAws } from './session.ts';

export interface ChoiceOptions extends CommonOptions {
  tag?: string[];
  app?: string[];
}

export async function choiceFrom(words: string[], options: ChoiceOptions): Promise<Choice> {
  const { tag = [], app = [] } = options;
  if (words.length + tag.length + app.length === 0) throw new UsageError('Give a target, a pattern, --tag or --app.');
  const { targets, patterns } = parseWords(words);
  const asked = askedRegion(options);
  const elsewhere = targets.find(({ region }) => asked && region && region !== asked);
  if (elsewhere) throw new UsageError(`The target is in ${elsewhere.region}, but --region says ${asked}.`);
  const assemblies = app.map(async (typed) => {
    const directory = typed.trim();
    if (directory === '') throw new UsageError('--app takes a folder, and was given an empty name.');
    return { directory, stacks: await (await import('./assembly.ts')).readAssembly(directory) };
  });
  return { targets, patterns, tags: parseTags(tag), assemblies: await Promise.all(assemblies) };
}

/** The words that make the same choice again. */
export const wordsFor = ({ targets, patterns, assemblies, tags }: Choice): string[] => [
  ...targets.map(({ id }) => id),
  ...patterns,
  ...assemblies.flatMap(({ directory }) => ['--app', directory]),
  ...Object.entries(tags).flatMap(([key, value]) => ['--tag', `${key}=${value}`]),
];

/** A choice that gives the region of each of its parts needs no default one. */
function regionOf({ targets, patterns, assemblies }: Choice): string | undefined {
  const regions = [...targets, ...assemblies.flatMap(({ stacks }) => stacks)].map(({ region }) => region);
  return patterns.length === 0 && regions.every(Boolean) ? regions[0] : undefined;
}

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

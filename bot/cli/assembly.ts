// Reads the stacks of a CDK cloud assembly, and of the stages nested in it.
import { readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import * as z from 'zod';
import type { AssemblyStack } from '../core/choice.ts';
import { STACK_NAME } from '../core/target.ts';
import { REGION, UsageError } from './session.ts';

const artifactSchema = z.object({
  type: z.string(),
  environment: z.string().optional(),
  dependencies: z.array(z.string()).default([]),
  properties: z.object({ stackName: z.string().optional(), directoryName: z.string().optional() }).default({}),
});
type Artifact = z.output<typeof artifactSchema>;

const manifestSchema = z.object({ version: z.string(), artifacts: z.record(z.string(), artifactSchema).default({}) });

async function artifactsIn(directory: string): Promise<Record<string, Artifact>> {
  const path = join(directory, 'manifest.json');
  try {
    return manifestSchema.parse(JSON.parse(new TextDecoder().decode(await readFile(path)))).artifacts;
  } catch (cause) {
    const why = cause instanceof z.ZodError ? `${path} is not the CDK’s manifest` : (cause as Error).message;
    throw new UsageError(`--app takes the folder that cdk synth writes, such as cdk.out: ${why}`, { cause });
  }
}

function stackFrom(id: string, { environment = '', properties }: Artifact): AssemblyStack {
  const name = properties.stackName ?? id;
  const [, account, region = ''] = /^aws:\/\/(\d{12}|unknown-account)\/(.*)$/.exec(environment) ?? [];
  if (!STACK_NAME.test(name) || !account || !(region === 'unknown-region' || REGION.test(region))) {
    throw new UsageError(`The assembly does not give a name, an account and a region for ${JSON.stringify(id)}.`);
  }
  const known = (value: string): string | undefined => (value.startsWith('unknown-') ? undefined : value);
  return { name, account: known(account), region: known(region), dependsOn: [] };
}

async function stacksOfStage(directory: string, { properties: { directoryName = '' } }: Artifact) {
  const nested = join(directory, directoryName);
  if (/^(\.\.|$)/.test(relative(directory, nested)))
    throw new UsageError(`A stage of the assembly in ${directory} is not in a folder inside it.`);
  return readAssembly(nested);
}

export async function readAssembly(directory: string): Promise<AssemblyStack[]> {
  const artifacts = Object.entries(await artifactsIn(directory));
  const stacks = new Map<string, AssemblyStack[]>();
  for (const [id, artifact] of artifacts) {
    if (artifact.type === 'aws:cloudformation:stack') stacks.set(id, [stackFrom(id, artifact)]);
    if (artifact.type === 'cdk:cloud-assembly') stacks.set(id, await stacksOfStage(directory, artifact));
  }
  for (const [id, { dependencies }] of artifacts) {
    for (const stack of stacks.get(id) ?? [])
      stack.dependsOn.push(...dependencies.flatMap((other) => stacks.get(other) ?? []));
  }
  return [...stacks.values()].flat();
}

// Writes bot/resources/catalog-data.ts from AWS's resource specification. With --check, it only fails if that is stale.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadAwsServiceSpecSync } from '@aws-cdk/aws-service-spec';

const FILE = join(import.meta.dirname, '../bot/resources/catalog-data.ts');

const resources = loadAwsServiceSpecSync()
  .all('resource')
  .toSorted((a, b) => (a.cloudFormationType < b.cloudFormationType ? -1 : 1));
type Resource = (typeof resources)[number];

const PROTECTION =
  /^(Delet(e|ion)Protect(ion|ed)(Enabled)?|TerminationProtectionEnabled|EnableTerminationProtection|DisableApiTermination)$/;

/** Their ARNs hold something other than their physical ids, though the specification's names do not show it. */
const OTHER_ID =
  /::(ApplicationAutoScaling::ScalableTarget|CodeCommit::Repository|DataZone::(DataSource|Environment)|EC2::EIP|Lex::Bot|RDS::DBShardGroup|S3::MultiRegionAccessPoint)$/;

/** What their ARNs call an id is their name. */
const NAME_IS_ID = /::(ElastiCache|Glue|GameLift|IoTFleetWise)::/;

/** Which part of the physical id a variable of the ARN template stands for, or -1. */
function partFor(variable: string, parts: string[], type: string): number {
  const exact = parts.findIndex((part) => part.toLowerCase() === variable.toLowerCase());
  if (exact >= 0) return exact;
  // The physical id of an IAM resource leaves out its path.
  if (variable.endsWith('WithPath')) return -1;
  const own = parts.filter((part) => !/^(Aws)?AccountId$|^CatalogId$/.test(part));
  const [part] = own;
  if (!part || own.length > 1) return -1;
  const needsGeneratedId = part.endsWith('Name') && /(?<!^Resource)Id$/.test(variable) && !NAME_IS_ID.test(type);
  return needsGeneratedId ? -1 : parts.indexOf(part);
}

/** `{0}` is the first part of the physical id. A template that the physical id cannot fill is left out. */
function templateOf({ cloudFormationType: type, name, arnTemplate, ...resource }: Resource): string | undefined {
  const parts = resource.cfnRefIdentifier ?? resource.primaryIdentifier ?? [];
  const ownArn = parts.findIndex((part) => ['arn', `${name.toLowerCase()}arn`].includes(part.toLowerCase()));
  if (parts.length > 1 && ownArn >= 0) return `{${ownArn}}`;
  if (!arnTemplate || OTHER_ID.test(type) || parts.some((part) => /arn$/i.test(part))) return undefined;
  const template = arnTemplate
    .replace(/^arn:[^:]+:/, '')
    .replace('${Region}', '{r}')
    .replace('${Account}', '{a}')
    .replace(/\$\{(\w+)\}/g, (_, variable: string) => `{${partFor(variable, parts, type)}}`);
  const used: string[] = template.match(/\{-?\d+\}/g) ?? [];
  return used.length > 0 && !used.includes('{-1}') && new Set(used).size === used.length ? template : undefined;
}

const protectionOf = ({ properties }: Resource): string | undefined =>
  Object.keys(properties).find((name) => PROTECTION.test(name));

const table = (valueOf: (resource: Resource) => string | undefined): string =>
  resources
    .flatMap((resource) => {
      const value = valueOf(resource);
      return value ? `'${resource.cloudFormationType}':'${value}',\n` : [];
    })
    .join('');

const stateful = resources.filter(({ isStateful }) => isStateful);

const text = `// Written by \`npm run catalog\`. Do not edit.
// Derived from @aws-cdk/aws-service-spec, copyright Amazon.com, Inc. or its affiliates, under the Apache License 2.0.

/** What follows \`arn:partition:\`. {r} is the region, {a} the account, and {0} the first part of the physical id. */
// prettier-ignore
export const ARN_TEMPLATES: Record<string, string> = {
${table(templateOf)}};

// prettier-ignore
export const PROTECTION_PROPERTIES: Record<string, string> = {
${table(protectionOf)}};

// prettier-ignore
export const STATEFUL_TYPES: string[] = [
${stateful.map(({ cloudFormationType }) => `'${cloudFormationType}',\n`).join('')}];
`;

if (!process.argv.includes('--check')) await writeFile(FILE, text);
else if ((await readFile(FILE, 'utf8')) !== text) throw new Error(`${FILE} is stale. Run: npm run catalog`);

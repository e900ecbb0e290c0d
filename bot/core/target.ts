/** What somebody points Unstuck at. An ARN or a console URL also tells the region. */
export interface Target {
  /** `vpc-deletes` is only the bot's: the deletes in one VPC that no stack makes. Its id is the VPC's. */
  type: 'stack' | 'resource' | 'cluster' | 'vpc-deletes';
  /** A stack's name or ARN, an EC2 id, or a cluster's ARN. A name that no stack has may turn out to be something else. */
  id: string;
  region?: string;
  account?: string;
}

/** A target that is malformed, or that names nothing. */
export class TargetError extends Error {
  override name = 'TargetError';
}

/** The EC2 things that can be a target, by the prefix of their id. */
export const RESOURCE_TYPES: Record<string, string> = {
  vpc: 'AWS::EC2::VPC',
  subnet: 'AWS::EC2::Subnet',
  sg: 'AWS::EC2::SecurityGroup',
  igw: 'AWS::EC2::InternetGateway',
  rtb: 'AWS::EC2::RouteTable',
  acl: 'AWS::EC2::NetworkAcl',
};

/** These are targets too, but a stack with such a name comes first. */
export const TARGET_TYPES: Record<string, string> = {
  ...RESOURCE_TYPES,
  eni: 'AWS::EC2::NetworkInterface',
  nat: 'AWS::EC2::NatGateway',
  dopt: 'AWS::EC2::DHCPOptions',
  pl: 'AWS::EC2::PrefixList',
  'tgw-rtb': 'AWS::EC2::TransitGatewayRouteTable',
};

export const typeOfId = (id: string): string => TARGET_TYPES[id.slice(0, id.lastIndexOf('-'))] ?? '';

/** A cluster's name, from its ARN. A name or an EC2 id stays as it is. */
export const clusterNameIn = (id: string): string => id.split('/').at(-1) ?? id;

const idPattern = (types: Record<string, string>): RegExp =>
  new RegExp(`^(${Object.keys(types).join('|')})-([0-9a-f]{8}|[0-9a-f]{17})$`, 'i');

const MAX_TARGET_LENGTH = 4096;
const RESOURCE_ID = idPattern(RESOURCE_TYPES);
export const TARGET_ID = idPattern(TARGET_TYPES);
export const CLUSTER_NAME = /^[0-9a-z][-\w]{0,99}$/i;
export const STACK_NAME = /^[a-z][-a-z0-9]{0,127}$/i;
const ARN = /^arn:(aws[-a-z]*):([a-z0-9]+):([-a-z0-9]+):(\d{12}):([-a-z]+)\/([-\w]+)(?:\/([-0-9a-f]+))?$/i;
const CONSOLE_HOST = /(^|\.)console\.(aws\.amazon\.com|amazonaws\.cn|amazonaws-us-gov\.com)$/;
const REGION = /(?:[?&]region=|\/\/|\.)([a-z]{2}(?:-[a-z]+)+-\d)(?=[.&#]|$)/g;

function fromArn(text: string): Target | undefined {
  const parts = ARN.exec(text);
  if (!parts) return undefined;
  const name = parts[6] ?? '';
  const [, partition, service, region, account, type, , uuid] = parts.map((part) => part?.toLowerCase());
  const prefix = `arn:${partition}:${service}:${region}:${account}:${type}/${name}`;
  if (service === 'cloudformation' && type === 'stack' && uuid) {
    return { type: 'stack', id: `${prefix}/${uuid}`, region, account };
  }
  if (service === 'eks' && type === 'cluster' && !uuid) return { type: 'cluster', id: prefix, region, account };
  if (service === 'ec2' && TARGET_ID.test(name)) return { type: 'resource', id: name.toLowerCase(), region, account };
  return undefined;
}

function fromConsoleUrl(text: string): Target {
  if (!URL.canParse(text) || !CONSOLE_HOST.test(new URL(text).hostname)) {
    throw new TargetError('That URL is not a page of the AWS console.');
  }
  const url = text.replace(/%(3A|2F|3D|23|26|3F)/gi, decodeURIComponent);
  const region = [...url.matchAll(REGION)].at(-1)?.[1];
  const stack = /[?&]stackId=([^&#]+)/.exec(url)?.[1];
  // With several sessions open, the console puts the account in its host name.
  const account = /^(\d{12})-/.exec(new URL(text).hostname)?.[1];
  if (stack) {
    const target = { region, account, ...parseTarget(stack) };
    if (!account || account === target.account) return target;
    throw new TargetError(`That URL names two accounts, ${account} and ${target.account}. Give the stack’s ARN.`);
  }
  const words = url.split(/[^-\w]/);
  const idsLike = (pattern: RegExp): Set<string> => new Set(words.filter((word) => pattern.test(word)));
  const ids = idsLike(RESOURCE_ID).size > 0 ? idsLike(RESOURCE_ID) : idsLike(TARGET_ID);
  const [id] = ids;
  if (ids.size > 1) throw new TargetError(`That URL names several resources (${[...ids].join(', ')}). Give one id.`);
  if (id) return { type: 'resource', id: id.toLowerCase(), region, account };
  const cluster = /\/eks\/.*clusters\/([-\w]+)/.exec(url)?.[1];
  if (cluster) return { type: 'cluster', id: cluster, region, account };
  throw new TargetError('That console URL names no stack, cluster or network resource.');
}

/** Without the spaces and quotes that come along when people paste it. */
export function trimmed(pasted: string): string {
  if (pasted.length > MAX_TARGET_LENGTH) throw new TargetError(`A target has at most ${MAX_TARGET_LENGTH} characters.`);
  return pasted.replace(/^[\s\u200b"'`“‘<]+/, '').replace(/[\s\u200b"'`”’>]+$/, '');
}

/** Takes a target as people paste it. A cluster from a console URL has only its name for an id. */
export function parseTarget(pasted: string): Target {
  const text = trimmed(pasted);
  if (/^https?:\/\//i.test(text)) return fromConsoleUrl(text);
  if (CONSOLE_HOST.test(text.split('/')[0]?.toLowerCase() ?? '')) return fromConsoleUrl(`https://${text}`);
  if (RESOURCE_ID.test(text)) return { type: 'resource', id: text.toLowerCase() };
  if (STACK_NAME.test(text) || CLUSTER_NAME.test(text)) return { type: 'stack', id: text };
  const target = fromArn(text);
  if (target) return target;
  throw new TargetError(
    `${JSON.stringify(text.slice(0, 200))} is not a stack's name or ARN, an EKS cluster's name or ARN, ` +
      `or an id that starts with ${Object.keys(TARGET_TYPES).join('-, ')}-.`,
  );
}

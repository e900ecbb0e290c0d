import type { OptIn } from '../core/blocker.ts';
import { HOLDER_ROWS } from '../resources/holders/index.ts';
import { ROWS } from '../resources/index.ts';
import { ALL_KINDS } from './kinds.ts';

/** What any diagnosis reads, besides what the kinds and the rows declare. */
const COMMON_READS = [
  'cloudformation:DescribeStackEvents',
  'cloudformation:DescribeStackResources',
  'cloudformation:DescribeStacks',
  'cloudformation:GetTemplate',
  'cloudformation:ListStackResources',
  'cloudformation:ListStacks',
  'ec2:DescribeDhcpOptions',
  'ec2:DescribeManagedPrefixLists',
  'ec2:DescribeTransitGatewayRouteTables',
  'ec2:DescribeTransitGatewayVpcAttachments',
  'ec2:DescribeVpnGateways',
  'tag:GetResources',
];

const sorted = (actions: string[]): string[] => [...new Set(actions)].sort();

/** The look-ups that a step may repeat. No step repeats a holder row's. */
export const stepReadActions = (): string[] =>
  sorted([...COMMON_READS, ...[...ALL_KINDS, ...ROWS].flatMap(({ reads }) => reads)]);

/** Every IAM action that a diagnosis can use. */
export const readActions = (): string[] => sorted([...stepReadActions(), ...HOLDER_ROWS.flatMap(({ reads }) => reads)]);

/** Every IAM action that a step can use, given what the owner has opted in to. */
export const changeActions = (optIns: OptIn[]): string[] =>
  sorted(ALL_KINDS.filter(({ optIn }) => !optIn || optIns.includes(optIn)).flatMap(({ changes = [] }) => changes));

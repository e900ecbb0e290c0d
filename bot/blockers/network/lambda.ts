import { deleteVersion, functionTags, type FunctionVersion, usesOf, versionsUsing } from '../../aws/functions.ts';
import { groupIdsOf, type NetworkInterface, isDetached } from '../../aws/network.ts';
import { listOf } from '../../core/words.ts';
import { STACK_TAG } from '../../core/tags.ts';
import { failedWith, type Finding, type Kind } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import { withFailedLookup } from '../unknown.ts';
import { NETWORK_INTERFACE } from './locate.ts';
import { actionsToRemove } from './removal.ts';
import { aboutInterface, removableInterface } from './unowned-interface.ts';

const FUNCTION = 'AWS::Lambda::Function';
const KIND = 'lambda-interface';
const NOUN = 'Lambda interface';

async function user(version: FunctionVersion, eni: NetworkInterface, context: DiagnosisContext): Promise<Finding> {
  const { name, functionArn } = version;
  const published = /^\d+$/.test(version.version);
  const arn = published ? `${functionArn}:${version.version}` : functionArn;
  const whole = { type: FUNCTION, id: name };
  const shares =
    'It has the subnet and the exact security groups of a Lambda interface, which stays for as long as it does.';
  const finding: Finding = {
    kind: KIND,
    id: arn,
    label: published ? `version ${version.version} of function ${name}` : `function ${name}`,
    tier: 'manual',
    evidence: [shares],
    identities: [whole, { id: arn }],
    workloadIn: eni.VpcId,
    link: context.place.link('lambda', `/functions/${name}`),
  };
  if (!published || context.member(whole)?.disposition === 'pending') return finding;
  return offerIfUnused(version, finding, context).catch(withFailedLookup(finding));
}

async function offerIfUnused(version: FunctionVersion, finding: Finding, context: DiagnosisContext): Promise<Finding> {
  const { name, functionArn } = version;
  const {
    id: arn,
    evidence: [shares = ''],
  } = finding;
  const [uses, tags] = await Promise.all([
    usesOf(context.aws, name, version.version),
    functionTags(context.aws, functionArn),
  ]);
  if (uses.length > 0) return { ...finding, tags, evidence: [shares, `It is in use by ${listOf(uses)}.`] };
  // An update that moves the stack's own function leaves its old versions on the group that it dropped.
  const movedByUpdate = context.subject.phase === 'live' && tags[STACK_TAG] === context.subject.id;
  return {
    ...finding,
    identities: movedByUpdate ? [{ id: arn }] : finding.identities,
    tags,
    tier: 'approval',
    evidence: [shares, 'No alias, event source mapping or provisioned concurrency uses this version.'],
    step: {
      summary: `Delete ${finding.label}`,
      permissions: [{ actions: ['lambda:DeleteFunction'], resources: [arn] }],
      run: (aws) => deleteVersion(aws, version),
    },
  };
}

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  // The function in the description only made the interface. Others may be using it.
  const users = await versionsUsing(context.aws, eni.SubnetId, groupIdsOf(eni));
  if (users.length > 0) return Promise.all(users.map((version) => user(version, eni, context)));

  const unused = 'No function version has its subnet and security groups.';
  if (isDetached(eni)) {
    const evidence = ['It is detached, and Lambda has left it behind.', unused];
    return [{ kind: KIND, ...removableInterface(eni, context, NOUN), tier: 'auto', evidence }];
  }
  const evidence = [unused, 'Only Lambda can release it, which usually takes up to 20 minutes and sometimes 45.'];
  return [{ kind: KIND, ...aboutInterface(eni, context, NOUN), tier: 'wait', evidence }];
}

export const lambdaInterface: Kind = {
  name: KIND,
  summary:
    'A Lambda interface: deleted if leaked, waited for if draining. An unused version that holds it can be deleted',
  tiers: ['auto', 'approval', 'wait', 'manual'],
  reads: [
    'lambda:GetPolicy',
    'lambda:GetProvisionedConcurrencyConfig',
    'lambda:ListAliases',
    'lambda:ListEventSourceMappings',
    'lambda:ListFunctions',
    'lambda:ListTags',
  ],
  changes: [...actionsToRemove(NETWORK_INTERFACE), 'lambda:DeleteFunction'],
  prevention:
    'Give each VPC function a security group from its own stack, and keep its execution role until Lambda has released the interfaces.',
  explains: failedWith(/NetworkInterfaces/, FUNCTION),
  interfaces: {
    claims: (eni) => eni.InterfaceType === 'lambda' || (eni.Description ?? '').startsWith('AWS Lambda VPC ENI'),
    identify,
  },
};

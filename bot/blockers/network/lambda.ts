import {
  deleteVersion,
  type FunctionVersion,
  kafkaMappings,
  managedSourceMappings,
  type Mapping,
  otherUsesOf,
  routesTo,
  usersOfInterface,
} from '../../aws/functions.ts';
import { groupIdsOf, interfacesIn, isDetached, type NetworkInterface } from '../../aws/network.ts';
import { dateOf } from '../../core/time.ts';
import { listOf } from '../../core/words.ts';
import type { DiagnosisContext } from '../context.ts';
import { failedWith, type Finding, type Kind, ofType, withoutStep } from '../kind.ts';
import { hasExactGroups } from '../owners/interface-owner.ts';
import { withFailedLookup } from '../unknown.ts';
import {
  describeUser,
  FUNCTION,
  isLambdaInterface,
  isPublished,
  LAMBDA_KIND,
  lambdaHolders,
  lambdaWorkloadsIn,
} from './lambda-workloads.ts';
import { NETWORK_INTERFACE, SECURITY_GROUP, SUBNET, VPC } from './locate.ts';
import { actionsToRemove } from './removal.ts';
import { aboutInterface, removableInterface } from './unowned-interface.ts';

const NOUN = 'Lambda interface';

async function offerIfUnused(version: FunctionVersion, found: Finding, context: DiagnosisContext): Promise<Finding> {
  const { name, lastModified } = version;
  const { aws, subject } = context;
  const uses = (await Promise.all([routesTo(aws, version), otherUsesOf(aws, name, version.version)])).flat();
  if (uses.length > 0) return withoutStep(found, 'manual', `It is in use by ${listOf(uses)}.`);
  return {
    ...found,
    identities: [{ id: found.id }],
    tier: 'approval',
    evidence: [...found.evidence, 'No alias, event source mapping or provisioned concurrency uses this version.'],
    step: {
      summary: `Delete ${found.label}`,
      impact: 'removes',
      touches: [{ type: 'AWS::Lambda::Version', id: found.id }],
      // An update that moves the stack's own function leaves its old versions on the group that it dropped.
      affects: [{ type: FUNCTION, id: name, ownerHasSay: (stackId) => Promise.resolve(stackId !== subject.id) }],
      notes: [
        ...(lastModified ? [`Its code or settings date from ${dateOf(new Date(lastModified))}.`] : []),
        'Not checked: callers that invoke it by its number, which AWS does not list.',
      ],
      permissions: [{ actions: ['lambda:DeleteFunction'], resources: [found.id] }],
      run: (fixer) => deleteVersion(fixer, version),
    },
  };
}

/** How the interfaces of a mapping's source are described. DocumentDB's do not name their cluster. */
function markOfSource({ sourceArn = '' }: Mapping): string {
  const [, , service, ...rest] = sourceArn.split(':');
  return service === 'rds' ? 'RDSNetworkInterface' : service === 'mq' ? (rest.at(-1) ?? '') : sourceArn;
}

/** The mappings that the interface names, and those whose source has an interface with the same security groups. */
async function mappingsOn(eni: NetworkInterface, { aws }: DiagnosisContext): Promise<Mapping[]> {
  const [selfManaged, managed, neighbours] = await Promise.all([
    kafkaMappings(aws),
    managedSourceMappings(aws),
    interfacesIn(aws, eni.VpcId),
  ]);
  const isNamed = ({ uuid }: Mapping): boolean => eni.Description?.endsWith(`-${uuid}`) ?? false;
  const sharesGroups = (mapping: Mapping): boolean =>
    neighbours.some(
      (other) => other.Description?.includes(markOfSource(mapping)) && hasExactGroups(eni, groupIdsOf(other)),
    );
  const using = managed.filter((mapping) => isNamed(mapping) || sharesGroups(mapping));
  return [...selfManaged.filter(isNamed), ...using.map((mapping) => ({ ...mapping, subnetIds: [eni.SubnetId] }))];
}

async function usersOf(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  // The function in the description only made the interface. Others may be using it.
  const [sharing, mappings] = await Promise.all([
    usersOfInterface(context.aws, eni.SubnetId, groupIdsOf(eni)),
    mappingsOn(eni, context),
  ]);
  const hold =
    'It has the subnet and the exact security groups of a Lambda interface, which stays for as long as it does.';
  const findings = [...new Set([...sharing, ...mappings])].map(async (user) => {
    const found = describeUser(user, eni.VpcId, hold, context);
    const mayBeUnused =
      isPublished(user) && context.member({ type: FUNCTION, id: user.name })?.disposition !== 'pending';
    return mayBeUnused ? offerIfUnused(user, found, context).catch(withFailedLookup(found)) : found;
  });
  return Promise.all(findings);
}

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  const users = await usersOf(eni, context);
  if (users.length > 0) return users;

  const unused = 'No function version or event source mapping has its subnet and security groups.';
  if (isDetached(eni)) {
    const evidence = ['It is detached, and Lambda has left it behind.', unused];
    return [
      {
        kind: LAMBDA_KIND,
        ...removableInterface(eni, context, { noun: NOUN, isLeaked: true }),
        tier: 'auto',
        evidence,
      },
    ];
  }
  const evidence = [unused, 'Only Lambda can release it, which usually takes up to 20 minutes and sometimes 45.'];
  return [{ kind: LAMBDA_KIND, ...aboutInterface(eni, context, NOUN), tier: 'wait', evidence }];
}

export const lambdaInterface: Kind = {
  name: LAMBDA_KIND,
  summary:
    'A Lambda interface: deleted if leaked, waited for if draining. An unused version that holds it can be deleted. A function or Kafka mapping that is configured for the VPC is named, even while it has no interface',
  tiers: ['auto', 'approval', 'wait', 'manual'],
  reads: [
    'lambda:GetPolicy',
    'lambda:GetProvisionedConcurrencyConfig',
    'lambda:ListAliases',
    'lambda:ListEventSourceMappings',
    'lambda:ListFunctions',
  ],
  changes: [...actionsToRemove(NETWORK_INTERFACE), 'lambda:DeleteFunction'],
  prevention:
    'Give each VPC function a security group of its own, and keep its execution role until Lambda has released the interfaces.',
  explains: failedWith(/NetworkInterfaces/, FUNCTION),
  holders: { of: ofType(VPC, SUBNET, SECURITY_GROUP), find: lambdaHolders },
  interfaces: { claims: isLambdaInterface, identify },
  workloadsIn: lambdaWorkloadsIn,
};

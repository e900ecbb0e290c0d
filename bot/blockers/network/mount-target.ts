import {
  DeleteMountTargetCommand,
  DescribeFileSystemsCommand,
  DescribeMountTargetsCommand,
  EFSClient,
} from '@aws-sdk/client-efs';
import { unless } from '../../aws/errors.ts';
import type { NetworkInterface } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import { keepTagIn } from '../../core/tags.ts';
import type { Finding, Kind } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import { NETWORK_INTERFACE } from './locate.ts';
import { outsideNetworking } from './outside-networking.ts';
import { actionsToRemove, permissionToRemove } from './removal.ts';
import { releasedInterface } from './unowned-interface.ts';

const KIND = 'mount-target';
const DESCRIPTION = /^EFS mount target for fs-[0-9a-f]+ \((fsmt-[0-9a-f]+)\)/;

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  const id = DESCRIPTION.exec(eni.Description ?? '')?.[1] ?? '';
  const efs = context.aws.client(EFSClient);
  const found = await unless('MountTargetNotFound', efs.send(new DescribeMountTargetsCommand({ MountTargetId: id })));
  const target = found?.MountTargets?.find(({ NetworkInterfaceId }) => NetworkInterfaceId === eni.NetworkInterfaceId);
  if (!target) return [releasedInterface(eni, context, 'mount target')];

  const { FileSystemId } = target;
  const label = `mount target ${id} of ${FileSystemId}`;
  const finding = {
    ...outsideNetworking(KIND, { id, label, vpcId: eni.VpcId }, context, target.LifeCycleState === 'deleting'),
    link: context.place.link('efs', `/file-systems/${FileSystemId}`),
  };
  if (finding.tier !== 'approval') return [finding];

  const { FileSystems = [] } = await efs.send(new DescribeFileSystemsCommand({ FileSystemId }));
  const resources = [context.place.arn('elasticfilesystem', `file-system/${FileSystemId}`)];
  return [
    {
      ...finding,
      evidence: [...finding.evidence, 'The file system and its data stay.'],
      protection: keepTagIn(tagsOf(FileSystems[0]?.Tags)),
      step: {
        summary: `Delete ${label}`,
        // EFS deletes the interface with its caller's permissions.
        permissions: [
          { actions: ['elasticfilesystem:DeleteMountTarget'], resources },
          permissionToRemove(context, { type: NETWORK_INTERFACE, id: eni.NetworkInterfaceId }),
        ],
        run: async (aws) => {
          const command = new DeleteMountTargetCommand({ MountTargetId: id });
          await unless('MountTargetNotFound', aws.client(EFSClient).send(command));
        },
      },
    },
  ];
}

export const mountTarget: Kind = {
  name: KIND,
  summary: 'An EFS mount target made outside the stack, in a VPC that is being deleted. Never the file system',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['elasticfilesystem:DescribeFileSystems', 'elasticfilesystem:DescribeMountTargets'],
  changes: ['elasticfilesystem:DeleteMountTarget', ...actionsToRemove(NETWORK_INTERFACE)],
  prevention: 'Declare mount targets in the stack that owns their subnets, even if the file system lives elsewhere.',
  interfaces: { claims: (eni) => DESCRIPTION.test(eni.Description ?? ''), identify },
};

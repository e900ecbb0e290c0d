import { DeleteMountTargetCommand, EFSClient } from '@aws-sdk/client-efs';
import { unless } from '../../aws/errors.ts';
import type { NetworkInterface } from '../../aws/network.ts';
import { describeMountTarget, MOUNT_TARGET } from '../../resources/mount-target.ts';
import type { DiagnosisContext } from '../context.ts';
import type { Change, Finding, Kind } from '../kind.ts';
import { NETWORK_INTERFACE } from './locate.ts';
import { outsideNetworking } from './outside-networking.ts';
import { actionsToRemove, permissionToRemove } from './removal.ts';
import { releasedInterface } from './unowned-interface.ts';

const KIND = 'mount-target';
/** The first form is what EFS writes, and the second what its API reference gives. */
const DESCRIPTION = /^(?:EFS mount target for fs-[0-9a-f]+ \(|Mount target )(fsmt-[0-9a-f]+)/;

async function identify(eni: NetworkInterface, context: DiagnosisContext): Promise<Finding[]> {
  const id = DESCRIPTION.exec(eni.Description ?? '')?.[1] ?? '';
  const target = await describeMountTarget(context.aws, id);
  if (target?.NetworkInterfaceId !== eni.NetworkInterfaceId) return [releasedInterface(eni, context, 'mount target')];

  const { FileSystemId = '' } = target;
  const label = `mount target ${id} of ${FileSystemId}`;
  const resources = [context.place.arn('elasticfilesystem', `file-system/${FileSystemId}`)];
  const step: Change = {
    summary: `Delete ${label}`,
    impact: 'removes',
    touches: [{ type: MOUNT_TARGET, id }],
    affects: [{ type: 'AWS::EFS::FileSystem', id: FileSystemId, ownerHasSay: false }],
    notes: ['The file system and its data stay.'],
    // EFS deletes the interface with its caller's permissions.
    permissions: [
      { actions: ['elasticfilesystem:DeleteMountTarget'], resources },
      permissionToRemove(context, { type: NETWORK_INTERFACE, id: eni.NetworkInterfaceId }),
    ],
    run: async (aws) => {
      const command = new DeleteMountTargetCommand({ MountTargetId: id });
      await unless('MountTargetNotFound', aws.client(EFSClient).send(command));
    },
  };
  const thing = { type: MOUNT_TARGET, id, label, vpcId: eni.VpcId };
  return [
    {
      ...outsideNetworking(KIND, thing, context, { step, deleting: target.LifeCycleState === 'deleting' }),
      link: context.place.link('efs', `/file-systems/${FileSystemId}`),
    },
  ];
}

export const mountTarget: Kind = {
  name: KIND,
  summary: 'An EFS mount target made outside the stack, in a VPC that is being deleted. Never the file system',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['elasticfilesystem:DescribeMountTargets'],
  changes: ['elasticfilesystem:DeleteMountTarget', ...actionsToRemove(NETWORK_INTERFACE)],
  prevention: 'Declare mount targets together with their subnets, even if the file system lives elsewhere.',
  interfaces: { claims: (eni) => DESCRIPTION.test(eni.Description ?? ''), identify },
};

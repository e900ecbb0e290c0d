import { unless } from '../../aws/errors.ts';
import { awsCommand } from '../kind.ts';
import { namedUsers } from './named-user.ts';

export const fileSystemUser = namedUsers({
  name: 'file-system-user',
  summary: 'A mount target of the stack’s EFS file system, in a subnet that is staying',
  reads: ['elasticfilesystem:DescribeMountTargets'],
  prevention: 'Keep a file system’s mount targets in its stack.',
  types: ['AWS::EFS::FileSystem'],
  refusal: /mount targets/,
  async usersOf({ id: FileSystemId }, context) {
    const { DescribeMountTargetsCommand, EFSClient } = await import('@aws-sdk/client-efs');
    // A file system has one mount target in each zone at most, so they fit on a page.
    const call = context.aws.client(EFSClient).send(new DescribeMountTargetsCommand({ FileSystemId, MaxItems: 100 }));
    const targets = (await unless('FileSystemNotFound', call))?.MountTargets ?? [];
    // One in a subnet that is going is reported through its interface, with the step that removes it.
    return targets
      .filter(({ SubnetId = '', LifeCycleState }) => !context.isDoomed(SubnetId) && LifeCycleState !== 'deleted')
      .map(({ MountTargetId: id = '', SubnetId, LifeCycleState }) => ({
        id,
        label: `mount target ${id}`,
        identities: [{ id }],
        leaving: LifeCycleState === 'deleting',
        facts: [`Anything that can reach ${SubnetId} may have it mounted.`],
        link: context.place.link('efs', `/file-systems/${FileSystemId}?tabId=mounts`),
        command: awsCommand(context, 'efs', 'delete-mount-target', '--mount-target-id', id),
      }));
  },
});

import { DescribeMountTargetsCommand, EFSClient } from '@aws-sdk/client-efs';
import { once } from '../aws/aws.ts';
import { unless } from '../aws/errors.ts';
import { required } from '../aws/required.ts';
import type { Row } from './row.ts';

export const MOUNT_TARGET = 'AWS::EFS::MountTarget';

export const describeMountTarget = once(async (aws, MountTargetId: string) => {
  const call = aws.client(EFSClient).send(new DescribeMountTargetsCommand({ MountTargetId }));
  const answer = await unless('MountTargetNotFound', call);
  return answer && required(answer.MountTargets?.[0], 'the mount target');
});

export const MOUNT_TARGET_ROW: Row = {
  types: [MOUNT_TARGET],
  noun: 'mount target',
  reads: ['elasticfilesystem:DescribeMountTargets'],
  async inspect(aws, { id }, place) {
    const target = await describeMountTarget(aws, id);
    if (!target) return 'not-found';
    // A mount target has no ARN and no tags.
    const arn = place.arn('elasticfilesystem', `mount-target/${id}`);
    return { arn, tags: {}, vpcId: target.VpcId, protection: null, age: 'generated-id', data: null, dependents: [] };
  },
};

import * as sdk from '@aws-sdk/client-efs';
import { tagsOf } from '../../aws/tags.ts';
import { inspector } from '../inspector.ts';
import { amountOf } from './contents.ts';

export const fileSystem = inspector(sdk.EFSClient, {
  notFound: ['FileSystemNotFound'],
  async find({ client, id }) {
    const { FileSystems } = await client.send(new sdk.DescribeFileSystemsCommand({ FileSystemId: id }));
    const found = FileSystems?.find(({ FileSystemId }) => FileSystemId === id);
    return found?.LifeCycleState === 'deleted' ? 'not-found' : found;
  },
  read: (found) => ({
    tags: tagsOf(found.Tags),
    protection: null,
    age: 'generated-id',
    data: { amount: amountOf(found.SizeInBytes?.Value, 'byte') },
  }),
});

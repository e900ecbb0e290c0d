import * as sdk from '@aws-sdk/client-fsx';
import { tagsOf } from '../../aws/tags.ts';
import { inspector, pagedTags } from '../inspector.ts';

export const fileSystem = inspector(sdk.FSxClient, {
  notFound: ['FileSystemNotFound'],
  async find({ client, id }) {
    const { FileSystems } = await client.send(new sdk.DescribeFileSystemsCommand({ FileSystemIds: [id] }));
    return FileSystems?.find(({ FileSystemId }) => FileSystemId === id);
  },
  read: (found) => ({ tags: tagsOf(found.Tags), protection: null, age: 'generated-id', data: {}, vpcId: found.VpcId }),
});

export const volume = inspector(sdk.FSxClient, {
  notFound: ['VolumeNotFound'],
  async find({ client, id }) {
    const { Volumes } = await client.send(new sdk.DescribeVolumesCommand({ VolumeIds: [id] }));
    return Volumes?.find(({ VolumeId }) => VolumeId === id);
  },
  arn: (found) => found.ResourceARN,
  read: async (found, { client, arn }) => ({
    // A volume's description leaves its tags out.
    tags: await pagedTags(sdk.paginateListTagsForResource({ client }, { ResourceARN: arn }), (page) => page.Tags),
    protection: found.OntapConfiguration?.SnaplockConfiguration ? 'It has SnapLock, so files may be retained.' : null,
    age: 'generated-id',
    data: {},
  }),
});

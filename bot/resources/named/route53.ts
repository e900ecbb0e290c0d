import * as sdk from '@aws-sdk/client-route-53';
import { tagsOf } from '../../aws/tags.ts';
import { required } from '../row.ts';
import { inspector } from '../data-stores/inspector.ts';

export const hostedZone = inspector(sdk.Route53Client, {
  notFound: ['NoSuchHostedZone'],
  find: async ({ client, id }) => (await client.send(new sdk.GetHostedZoneCommand({ Id: id }))).HostedZone,
  async read(_, { client, id }) {
    const command = new sdk.ListTagsForResourceCommand({ ResourceType: 'hostedzone', ResourceId: id });
    const { Tags } = required((await client.send(command)).ResourceTagSet, 'the tags');
    return { tags: tagsOf(Tags), protection: null, age: 'generated-id', data: null };
  },
});

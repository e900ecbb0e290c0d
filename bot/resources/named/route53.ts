import * as sdk from '@aws-sdk/client-route-53';
import { required } from '../../aws/required.ts';
import { tagsOf } from '../../aws/tags.ts';
import { inspector } from '../inspector.ts';

export const hostedZone = inspector(sdk.Route53Client, {
  notFound: ['NoSuchHostedZone'],
  find: async ({ client, id }) => (await client.send(new sdk.GetHostedZoneCommand({ Id: id }))).HostedZone,
  async read(_, { client, id }) {
    const command = new sdk.ListTagsForResourceCommand({ ResourceType: 'hostedzone', ResourceId: id });
    const { Tags } = required((await client.send(command)).ResourceTagSet, 'the tags');
    return { tags: tagsOf(Tags), protection: null, age: 'generated-id', data: null };
  },
});

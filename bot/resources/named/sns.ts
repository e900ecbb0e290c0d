import * as sdk from '@aws-sdk/client-sns';
import { required } from '../../aws/required.ts';
import { inspector, listedTags } from '../inspector.ts';
import { type Dependent, partOfType } from '../row.ts';

/** They go with the topic. CloudFormation is asked about each, so only the first page of 100 is read. */
async function subscriptionsTo(client: sdk.SNSClient, TopicArn: string): Promise<Dependent[]> {
  const { Subscriptions, NextToken } = await client.send(new sdk.ListSubscriptionsByTopicCommand({ TopicArn }));
  if (NextToken) throw new Error(`${TopicArn} has more subscriptions than Unstuck checks`);
  // One that is not yet confirmed has no ARN.
  return required(Subscriptions, 'the subscriptions').flatMap(({ SubscriptionArn: id }) =>
    id?.startsWith('arn:') ? partOfType('AWS::SNS::Subscription')(id) : [],
  );
}

export const topic = inspector(sdk.SNSClient, {
  notFound: ['NotFoundException', 'ResourceNotFoundException'],
  find: ({ client, id }) => client.send(new sdk.ListTagsForResourceCommand({ ResourceArn: id })),
  read: async ({ Tags }, { client, id }) => ({
    tags: listedTags(Tags),
    protection: null,
    age: 'untold',
    data: null,
    dependents: await subscriptionsTo(client, id),
  }),
});

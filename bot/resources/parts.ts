// What AWS deletes together with a resource, where finding that needs no row, or nothing from the row's answer.
import type { Aws } from '../aws/aws.ts';
import { rulesOf } from '../aws/load-balancers.ts';
import { taggedWith } from '../aws/tagged.ts';
import type { Ref } from '../core/facts.ts';
import { KEEP_TAG, type Tags } from '../core/tags.ts';
import { MEMBER_ID, NODE_GROUP } from './eks.ts';

/** A group's instances are the group's own, so only those with the keep tag need checking. */
async function keptInstances(aws: Aws, isInGroup: (tags: Tags) => boolean): Promise<Ref[]> {
  return (await taggedWith(aws, KEEP_TAG)).flatMap(({ arn, tags }) => {
    const id = /:instance\/(i-\w+)$/.exec(arn)?.[1];
    return id && isInGroup(tags) ? { type: 'AWS::EC2::Instance', id } : [];
  });
}

const PARTS: Record<string, (aws: Aws, id: string) => Promise<Ref[]>> = {
  'AWS::AutoScaling::AutoScalingGroup': (aws, name) =>
    keptInstances(aws, (tags) => tags['aws:autoscaling:groupName'] === name),
  [NODE_GROUP]: (aws, id) => {
    const [, cluster, name] = MEMBER_ID.exec(id) ?? [];
    return keptInstances(aws, (tags) => tags['eks:cluster-name'] === cluster && tags['eks:nodegroup-name'] === name);
  },
  'AWS::ElasticLoadBalancingV2::Listener': async (aws, arn) =>
    (await rulesOf(aws, arn)).map((id) => ({ type: 'AWS::ElasticLoadBalancingV2::ListenerRule', id })),
};

export const partsOf = async (aws: Aws, { type, id }: Ref): Promise<Ref[]> => (await PARTS[type]?.(aws, id)) ?? [];

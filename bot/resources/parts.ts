// What AWS deletes together with a resource, where finding that needs no row, or nothing from the row's answer.
import type { Aws } from '../aws/aws.ts';
import { rulesOf } from '../aws/load-balancers.ts';
import { type Instance, instancesBy } from '../aws/network.ts';
import type { Place } from '../aws/place.ts';
import { tagsOf } from '../aws/tags.ts';
import type { Ref } from '../core/facts.ts';
import { hasKeepTag } from '../core/tags.ts';
import { dataVolumesOf } from './ec2-dependents.ts';
import { MEMBER_ID, NODE_GROUP } from './eks.ts';
import { inspect } from './index.ts';
import { LISTENER_RULE } from './load-balancers.ts';
import { type Dependent, partOfType } from './row.ts';

async function isProtected(aws: Aws, ref: Ref, place: Place): Promise<boolean> {
  const found = await inspect(aws, ref, place);
  if (typeof found === 'string') return false;
  const volumes = await Promise.all(found.dependents.map((volume) => isProtected(aws, volume, place)));
  return found.protection !== null || hasKeepTag(found.tags) || volumes.includes(true);
}

/** A group's instances are the group's own. So only one that is protected or kept counts, and the data volumes of the rest. */
async function toCheckAmong(aws: Aws, instances: Instance[], place: Place): Promise<Dependent[]> {
  const all = instances.map(async (instance): Promise<Dependent[]> => {
    const itself: Dependent = { type: 'AWS::EC2::Instance', id: instance.InstanceId, relation: 'deleted' };
    return (await isProtected(aws, itself, place)) ? [itself] : dataVolumesOf(instance);
  });
  return (await Promise.all(all)).flat();
}

const PARTS: Record<string, (aws: Aws, id: string, place: Place) => Promise<Dependent[]>> = {
  'AWS::AutoScaling::AutoScalingGroup': async (aws, name, place) =>
    toCheckAmong(aws, await instancesBy(aws, 'tag:aws:autoscaling:groupName', name), place),
  [NODE_GROUP]: async (aws, id, place) => {
    const [, cluster, name] = MEMBER_ID.exec(id) ?? [];
    const named = name ? await instancesBy(aws, 'tag:eks:nodegroup-name', name) : [];
    return toCheckAmong(
      aws,
      named.filter(({ Tags }) => tagsOf(Tags)['eks:cluster-name'] === cluster),
      place,
    );
  },
  'AWS::ElasticLoadBalancingV2::Listener': async (aws, arn) => (await rulesOf(aws, arn)).map(partOfType(LISTENER_RULE)),
};

export const partsOf = async (aws: Aws, { type, id }: Ref, place: Place): Promise<Dependent[]> =>
  (await PARTS[type]?.(aws, id, place)) ?? [];

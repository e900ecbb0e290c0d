import { CLUSTER_TYPES, describeCluster } from '../../aws/eks.ts';
import type { Kind } from '../kind.ts';
import { releasedInterface } from '../network/unowned-interface.ts';
import { describedAs } from '../owners/interface-owner.ts';

const DESCRIPTION = /^Amazon EKS (\S+)$/;

export const controlPlane: Kind = {
  name: 'cluster',
  summary: 'An EKS cluster that is not the stack’s, by its control plane’s interfaces',
  tiers: ['wait', 'manual'],
  reads: ['eks:DescribeCluster'],
  prevention: 'Delete a cluster before its network.',
  interfaces: {
    claims: describedAs(DESCRIPTION),
    identify: async (eni, context) => {
      const name = DESCRIPTION.exec(eni.Description ?? '')?.[1] ?? '';
      const cluster = await describeCluster(context.aws, name);
      if (cluster?.resourcesVpcConfig?.vpcId !== eni.VpcId) return [releasedInterface(eni, context, 'cluster')];
      return [
        {
          kind: 'cluster',
          id: cluster.arn ?? name,
          label: `EKS cluster ${name}`,
          tier: cluster.status === 'DELETING' ? 'wait' : 'manual',
          evidence: [`It is ${cluster.status}, and its control plane has interfaces here.`],
          identities: CLUSTER_TYPES.map((type) => ({ type, id: name })),

          link: context.place.link('eks', `/clusters/${name}`),
        },
      ];
    },
  },
};

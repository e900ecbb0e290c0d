import { unless } from '../../aws/errors.ts';
import type { Owner } from '../owners/owner.ts';
import { markedPages, VPC_ORIGIN_TYPE } from '../owners/vpc-origin.ts';
import type { DiagnosisContext } from '../context.ts';
import { namedUsers } from './named-user.ts';

export const distributionOwner = (context: DiagnosisContext, id: string): Owner => ({
  id,
  label: `CloudFront distribution ${id}`,
  identities: [{ id, type: 'AWS::CloudFront::Distribution' }],
  link: context.place.link('cloudfront/v4', `/distributions/${id}`),
});

export const vpcOriginUser = namedUsers({
  name: 'vpc-origin-user',
  summary: 'A CloudFront distribution that uses the stack’s VPC origin',
  reads: ['cloudfront:ListDistributionsByVpcOriginId'],
  prevention: 'Take a VPC origin out of its distributions before deleting its stack.',
  types: [VPC_ORIGIN_TYPE],
  refusal: /distribution|in use/i,
  async usersOf({ id: VpcOriginId }, context) {
    const { CloudFrontClient, ListDistributionsByVpcOriginIdCommand } = await import('@aws-sdk/client-cloudfront');
    const ids = await markedPages(async (Marker) => {
      const command = new ListDistributionsByVpcOriginIdCommand({ VpcOriginId, Marker });
      return (await unless('EntityNotFound', context.aws.client(CloudFrontClient).send(command)))?.DistributionIdList;
    });
    return ids.map((id) => distributionOwner(context, id));
  },
});

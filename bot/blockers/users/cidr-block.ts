import { BlockList } from 'node:net';
import { subnetsBy, vpcsBy } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import { awsCommand } from '../kind.ts';
import type { DiagnosisContext } from '../context.ts';
import { namedUsers } from './named-user.ts';

function contains(block: string, inner = ''): boolean {
  const [network = '', prefix] = block.split('/');
  const family = network.includes(':') ? 'ipv6' : 'ipv4';
  const list = new BlockList();
  list.addSubnet(network, Number(prefix), family);
  return list.check(inner.replace(/\/.*/, ''), family);
}

async function associated(context: DiagnosisContext, id: string): Promise<{ vpcId?: string; block?: string }> {
  const [v4] = await vpcsBy(context.aws, 'cidr-block-association.association-id', id);
  if (v4)
    return { vpcId: v4.VpcId, block: v4.CidrBlockAssociationSet?.find((one) => one.AssociationId === id)?.CidrBlock };
  const [v6] = await vpcsBy(context.aws, 'ipv6-cidr-block-association.association-id', id);
  const block = v6?.Ipv6CidrBlockAssociationSet?.find((one) => one.AssociationId === id)?.Ipv6CidrBlock;
  return { vpcId: v6?.VpcId, block };
}

export const cidrBlockUser = namedUsers({
  name: 'cidr-block-user',
  summary: 'A subnet in the stack’s secondary CIDR block',
  reads: ['ec2:DescribeSubnets', 'ec2:DescribeVpcs'],
  prevention: 'Keep the subnets of a secondary CIDR block in its stack, and make them depend on it.',
  types: ['AWS::EC2::VPCCidrBlock'],
  refusal: /in use|subnet/i,
  async usersOf(resource, context) {
    // Newer physical ids add the VPC after a bar.
    const { vpcId, block } = await associated(context, resource.id.replace(/\|.*/, ''));
    if (!vpcId || !block) return [];
    return (await subnetsBy(context.aws, 'vpc-id', vpcId)).flatMap(({ SubnetId: id = '', Tags, ...subnet }) => {
      const v6 = (subnet.Ipv6CidrBlockAssociationSet ?? []).filter(
        (one) => one.Ipv6CidrBlockState?.State !== 'disassociated',
      );
      const range = [subnet.CidrBlock, ...v6.map((one) => one.Ipv6CidrBlock)].find((one) => contains(block, one));
      if (!range) return [];
      return {
        id,
        label: `subnet ${id}`,
        identities: [{ id }],
        facts: [`Its range ${range} lies in ${block}.`],
        link: context.place.link('vpcconsole', `SubnetDetails:subnetId=${id}`),
        command: awsCommand(context, 'ec2', 'delete-subnet', '--subnet-id', id),
        tags: tagsOf(Tags),
      };
    });
  },
});

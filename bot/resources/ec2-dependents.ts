// What EC2 deletes together with an instance, a security group or a route table.
import type { RouteTable, SecurityGroupRule } from '@aws-sdk/client-ec2';
import type { Aws } from '../aws/aws.ts';
import { type Instance, rulesIn, type SecurityGroup } from '../aws/network.ts';
import { required } from '../aws/required.ts';
import { MINUTE } from '../core/time.ts';
import { type Dependent, partOfType } from './row.ts';

export const volumesOf = ({ RootDeviceName, BlockDeviceMappings = [] }: Instance): Dependent[] =>
  BlockDeviceMappings.flatMap(({ DeviceName, Ebs }): Dependent[] => {
    const relation = RootDeviceName && DeviceName === RootDeviceName ? 'part' : 'deleted';
    return Ebs?.DeleteOnTermination && Ebs.VolumeId ? [{ type: 'AWS::EC2::Volume', id: Ebs.VolumeId, relation }] : [];
  });

/** A node's own disks, such as Bottlerocket's second one, are attached as it starts. */
const LAUNCH_TAKES = 5 * MINUTE;

/** The volumes that go with a node, and that somebody attached to it later. */
export function dataVolumesOf(instance: Instance): Dependent[] {
  const { BlockDeviceMappings: mappings = [], RootDeviceName: root } = instance;
  const launchedAt = Number(mappings.find(({ DeviceName }) => root && DeviceName === root)?.Ebs?.AttachTime);
  const cameWithIt = (id: string): boolean =>
    mappings.some(({ Ebs }) => Ebs?.VolumeId === id && Math.abs(Number(Ebs.AttachTime) - launchedAt) < LAUNCH_TAKES);
  return volumesOf(instance).filter(({ id, relation }) => relation === 'deleted' && !cameWithIt(id));
}

/** Every new group has it. */
const isDefaultEgress = ({ IsEgress, IpProtocol, CidrIpv4, CidrIpv6 }: SecurityGroupRule): boolean =>
  IsEgress === true && IpProtocol === '-1' && (CidrIpv4 === '0.0.0.0/0' || CidrIpv6 === '::/0');

const asInTemplate = ({ IpProtocol, FromPort, ToPort, CidrIpv4: CidrIp, CidrIpv6 }: SecurityGroupRule) => ({
  IpProtocol,
  CidrIp,
  CidrIpv6,
  ...(IpProtocol !== '-1' && { FromPort, ToPort }),
});

export const rulesOf = async (aws: Aws, { GroupId }: SecurityGroup): Promise<Dependent[]> =>
  (await rulesIn(aws, GroupId)).map((rule) => {
    const list = rule.IsEgress ? 'SecurityGroupEgress' : 'SecurityGroupIngress';
    const part = partOfType(`AWS::EC2::${list}`)(required(rule.SecurityGroupRuleId, 'a rule’s id'));
    return isDefaultEgress(rule)
      ? { ...part, ownerHasSay: false }
      : { ...part, inline: { list, properties: asInTemplate(rule) } };
  });

/** EC2 itself makes the local route, propagated routes and those of gateway endpoints. */
export const routesOf = ({ RouteTableId, Routes = [] }: RouteTable): Dependent[] =>
  Routes.filter(({ GatewayId, Origin }) => GatewayId !== 'local' && Origin !== 'EnableVgwRoutePropagation')
    .filter(({ GatewayId, DestinationPrefixListId }) => !(GatewayId?.startsWith('vpce-') && DestinationPrefixListId))
    .map((route) => route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock ?? route.DestinationPrefixListId)
    .map((destination) => partOfType('AWS::EC2::Route')(`${RouteTableId}|${destination}`));

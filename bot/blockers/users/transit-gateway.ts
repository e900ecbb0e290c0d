import { EC2Client, paginateDescribeTransitGatewayAttachments } from '@aws-sdk/client-ec2';
import { collect } from '../../aws/aws.ts';
import { hasEnded } from '../../aws/network.ts';
import { tagsOf } from '../../aws/tags.ts';
import { attachmentPage } from '../owners/transit-attachment.ts';
import { namedUsers } from './named-user.ts';

export const transitGatewayUser = namedUsers({
  name: 'transit-gateway-user',
  summary: 'A VPC, VPN, peering or Direct Connect attachment of the stack’s transit gateway',
  reads: ['ec2:DescribeTransitGatewayAttachments'],
  prevention: 'Detach every network from a transit gateway before deleting its stack.',
  types: ['AWS::EC2::TransitGateway'],
  refusal: /non-deleted .*Attachments/,
  async usersOf(gateway, context) {
    const pages = paginateDescribeTransitGatewayAttachments(
      { client: context.aws.client(EC2Client) },
      { Filters: [{ Name: 'transit-gateway-id', Values: [gateway.id] }] },
    );
    return (await collect(pages, (page) => page.TransitGatewayAttachments))
      .filter(({ State }) => !hasEnded(State))
      .map(({ TransitGatewayAttachmentId: id = '', ResourceType, ResourceId = '', ResourceOwnerId, State, Tags }) => ({
        id,
        label: `transit gateway attachment ${id}`,
        // A VPN connection makes its own attachment.
        identities: [{ id }, ...(ResourceType === 'vpn' ? [{ id: ResourceId }] : [])],
        leaving: State === 'deleting',
        facts: [`It attaches ${ResourceType} ${ResourceId} of account ${ResourceOwnerId}.`],
        link: context.place.link(...attachmentPage(id)),
        tags: tagsOf(Tags),
      }));
  },
});

import { once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { describedAs, interfaceOwnerKind, namedBy } from './interface-owner.ts';

const type = 'AWS::Route53Resolver::ResolverEndpoint';
const idPattern = /^Route 53 Resolver: (rslvr-[-\w]+)/;
const page = (id = ''): [string, string] => ['route53resolver', `/endpoint/${id}`];

const describeEndpoint = once(async (aws, ResolverEndpointId: string) => {
  const { GetResolverEndpointCommand, Route53ResolverClient } = await import('@aws-sdk/client-route53resolver');
  const call = aws.client(Route53ResolverClient).send(new GetResolverEndpointCommand({ ResolverEndpointId }));
  return (await unless('ResourceNotFoundException', call))?.ResolverEndpoint;
});

export const resolverEndpoint = interfaceOwnerKind({
  name: 'resolver-endpoint',
  summary: 'A Route 53 Resolver endpoint behind an interface',
  reads: ['route53resolver:GetResolverEndpoint'],
  service: 'Route 53 Resolver',
  noun: 'resolver endpoint',
  types: [type],
  claims: describedAs(idPattern),
  idPattern,
  page,
  async ownersOf(eni, context) {
    const id = namedBy(eni, { idPattern }) ?? '';
    const endpoint = await describeEndpoint(context.aws, id);
    if (!endpoint) return [];
    return [
      {
        id,
        label: `resolver endpoint ${endpoint.Name || id}`,
        identities: [id, endpoint.Arn ?? id].map((physicalId) => ({ id: physicalId, type })),
        leaving: endpoint.Status === 'DELETING',
        facts: [`It carries ${endpoint.Direction?.toLowerCase()} DNS queries.`],
        link: context.place.link(...page(id)),
      },
    ];
  },
});

// Services that the product only reads, to name who is using something.
import { refuse, type Service } from '../service.ts';

const rows = (account, kind: string) => account.all(kind).map(({ data }) => data);

const markedList =
  (kind: string, member: string) =>
  ({ Marker }, { account, page }) => {
    const [shown, next] = page(rows(account, kind), Marker, 100);
    return { [member]: shown, Marker: next };
  };

const found = (account, kind: string, id: string) =>
  account.find(id, kind)?.data ?? refuse('ResourceNotFoundException', `${id} does not exist.`);

function cloudFrontList(items, { Marker }, { page }) {
  const [Items, NextMarker] = page(items, Marker, 100);
  return { Items, NextMarker, IsTruncated: Boolean(NextMarker), Quantity: Items.length };
}

export const interfaceOwners: Service[] = [
  {
    sdk: 'rds',
    operations: {
      DescribeDBProxies: markedList('database-proxy', 'DBProxies'),
    },
  },
  {
    sdk: 'route53resolver',
    operations: {
      GetResolverEndpoint: ({ ResolverEndpointId }, { account }) => ({
        ResolverEndpoint: found(account, 'resolver-endpoint', ResolverEndpointId),
      }),
    },
  },
  {
    sdk: 'bedrock-agentcore-control',
    signedAs: ['bedrock-agentcore'],
    operations: {
      ListAgentRuntimes: (_, { account }) => ({ agentRuntimes: rows(account, 'agent-runtime') }),
      ListBrowsers: (_, { account }) => ({ browserSummaries: rows(account, 'agent-browser') }),
      ListCodeInterpreters: (_, { account }) => ({ codeInterpreterSummaries: rows(account, 'agent-interpreter') }),
      GetAgentRuntime: ({ agentRuntimeId }, { account }) => found(account, 'agent-runtime', agentRuntimeId),
      GetBrowser: ({ browserId }, { account }) => found(account, 'agent-browser', browserId),
      GetCodeInterpreter: ({ codeInterpreterId }, { account }) =>
        found(account, 'agent-interpreter', codeInterpreterId),
    },
  },
  {
    sdk: 'cloudfront',
    global: true,
    operations: {
      ListVpcOrigins: (input, context) => ({
        VpcOriginList: cloudFrontList(rows(context.account.home, 'vpc-origin'), input, context),
      }),
      ListDistributions: (input, context) => ({
        DistributionList: cloudFrontList(rows(context.account.home, 'distribution'), input, context),
      }),
      ListDistributionsByVpcOriginId(input, context) {
        const ids = context.account.home.usersOf(input.VpcOriginId, 'distribution').map(({ id }) => id);
        return { DistributionIdList: cloudFrontList(ids, input, context) };
      },
    },
  },
  {
    sdk: 'acm',
    operations: {
      DescribeCertificate: ({ CertificateArn }, { account }) => ({
        Certificate: found(account, 'certificate', CertificateArn),
      }),
    },
  },
];

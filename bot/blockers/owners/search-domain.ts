import { once } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import { describedAs, interfaceOwnerKind, namedBy } from './interface-owner.ts';
import { identitiesOf } from './owner.ts';

const types = ['AWS::OpenSearchService::Domain', 'AWS::Elasticsearch::Domain'];
const idPattern = /^ES ([a-z][-a-z0-9]{2,27})$/;
const page = (name = ''): [string, string] => ['aos', `opensearch/domains/${name}`];

const describeDomain = once(async (aws, DomainName: string) => {
  const { DescribeDomainCommand, OpenSearchClient } = await import('@aws-sdk/client-opensearch');
  const call = aws.client(OpenSearchClient).send(new DescribeDomainCommand({ DomainName }));
  return (await unless('ResourceNotFoundException', call))?.DomainStatus;
});

export const searchDomain = interfaceOwnerKind({
  name: 'search-domain',
  summary: 'An OpenSearch domain behind an interface, including the detached ones that it keeps in reserve',
  reads: ['es:DescribeDomain'],
  service: 'OpenSearch',
  noun: 'search domain',
  types,
  claims: describedAs(idPattern),
  idPattern,
  page,
  async ownersOf(eni, context) {
    const id = namedBy(eni, { idPattern }) ?? '';
    const domain = await describeDomain(context.aws, id);
    if (!domain || (domain.VPCOptions?.VPCId ?? eni.VpcId) !== eni.VpcId) return [];
    const link = context.place.link(...page(id));
    return [
      { id, label: `search domain ${id}`, identities: identitiesOf(id, ...types), leaving: domain.Deleted, link },
    ];
  },
});

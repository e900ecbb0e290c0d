import { parse } from '@aws-sdk/util-arn-parser';
import { unless } from '../../aws/errors.ts';
import type { Member } from '../../aws/stack-tree.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import { justDeleted, type Owner } from '../owners/owner.ts';
import { hasFailed } from '../resource-status.ts';
import { distributionOwner } from './distribution.ts';
import { balancerOwner } from './load-balancer.ts';
import { namedUsers } from './named-user.ts';

/** These serve a certificate from load balancers and distributions in AWS's own accounts. */
const CUSTOM_DOMAINS = [
  'AWS::ApiGateway::DomainName',
  'AWS::ApiGatewayV2::DomainName',
  'AWS::AppSync::DomainName',
  'AWS::Cognito::UserPoolDomain',
  'AWS::OpenSearchService::Domain',
];
/** With these, a stack puts its certificate on a load balancer that it need not own. */
const LISTENERS = ['AWS::ElasticLoadBalancingV2::Listener', 'AWS::ElasticLoadBalancingV2::ListenerCertificate'];

function userWith(arn: string, context: DiagnosisContext): Owner {
  const { service, accountId: account, resource: path } = parse(arn);
  if (account !== context.place.account) {
    const facts = [
      `Account ${account} is probably AWS’s own, serving a custom domain of API Gateway, Cognito or the like.`,
    ];
    return { id: arn, label: arn, identities: [], facts, leaving: justDeleted(context, CUSTOM_DOMAINS).length > 0 };
  }
  if (service === 'cloudfront') return distributionOwner(context, path.replace('distribution/', ''));
  if (service === 'elasticloadbalancing') return balancerOwner(context, arn);
  return { id: arn, label: arn, identities: [{ id: arn }, { id: path.replace(/.*\//, '') }] };
}

/** ACM does not say through what a user came by the certificate. These are the resources through which it may have. */
function linksTo(arn: string, pending: (...types: string[]) => Member[], context: DiagnosisContext): Member[] {
  if (parse(arn).accountId !== context.place.account) return pending(...CUSTOM_DOMAINS);
  const listenerPrefix = `${arn.replace(':loadbalancer/', ':listener/')}/`;
  return pending(...LISTENERS).filter(({ physicalId, resource }) =>
    resource.type.endsWith('Certificate') ? arn.includes(':loadbalancer/') : physicalId.startsWith(listenerPrefix),
  );
}

/** Until the certificate's delete has failed, the templates are trusted. */
function usersWith(arn: string, certificate: Resource, context: DiagnosisContext): Owner[] {
  const user = userWith(arn, context);
  if (hasFailed(certificate)) return [user];
  if (linksTo(arn, (...types) => context.pending(...types), context).length > 0) return [];
  const elsewhere = linksTo(arn, (...types) => context.otherChosen.pending(...types), context);
  return [{ ...user, perhapsMadeBy: elsewhere }];
}

export const certificateUser = namedUsers({
  name: 'certificate-user',
  summary: 'A load balancer, distribution or custom domain that serves the stack’s certificate',
  reads: ['acm:DescribeCertificate'],
  prevention: 'Keep a certificate in the same stack as what serves it, or export its ARN.',
  types: ['AWS::CertificateManager::Certificate'],
  refusal: /in use/i,
  async usersOf(certificate, context) {
    const { ACMClient, DescribeCertificateCommand } = await import('@aws-sdk/client-acm');
    const call = context.aws.client(ACMClient).send(new DescribeCertificateCommand({ CertificateArn: certificate.id }));
    const arns = (await unless('ResourceNotFoundException', call))?.Certificate?.InUseBy ?? [];
    return arns.flatMap((arn) => usersWith(arn, certificate, context));
  },
});

import { parse } from '@aws-sdk/util-arn-parser';
import { unless } from '../../aws/errors.ts';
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

/** ACM does not say through what a user came by the certificate. Until its delete has failed, the template is trusted. */
function stackWillRelease(arn: string, certificate: Resource, context: DiagnosisContext): boolean {
  if (hasFailed(certificate)) return false;
  if (parse(arn).accountId !== context.place.account) return context.pending(...CUSTOM_DOMAINS).length > 0;
  const listenerPrefix = `${arn.replace(':loadbalancer/', ':listener/')}/`;
  return context
    .pending(...LISTENERS)
    .some(({ physicalId, resource }) =>
      resource.type.endsWith('Certificate') ? arn.includes(':loadbalancer/') : physicalId.startsWith(listenerPrefix),
    );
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
    return arns.filter((arn) => !stackWillRelease(arn, certificate, context)).map((arn) => userWith(arn, context));
  },
});

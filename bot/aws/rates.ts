// AWS's request rates, as token buckets. Those of EC2, load balancers, Lambda and Route 53 are documented. The rest are estimates.

export interface Rate {
  perSecond: number;
  burst: number;
}

const rate = (perSecond: number, burst: number): Rate => ({ perSecond, burst });

const USUAL = rate(10, 20);

/** By IAM prefix. */
const SERVICES: Record<string, Rate> = {
  ec2: rate(20, 100),
  elasticloadbalancing: rate(10, 40),
  iam: rate(15, 30),
  lambda: rate(15, 15),
  route53: rate(5, 5),
  s3: rate(1000, 1000),
  s3express: rate(1000, 1000),
  sqs: rate(100, 100),
  sts: rate(100, 100),
};

/** EC2 has a further bucket for each action that changes something. */
const EC2_CHANGE = rate(5, 50);
const EC2_CHANGES: Record<string, Rate> = {
  'ec2:DeleteNatGateway': rate(1, 10),
  'ec2:DeleteNetworkInterface': rate(5, 100),
  'ec2:DeleteVolume': rate(5, 100),
  'ec2:DeleteVpcEndpoints': rate(0.3, 4),
  'ec2:TerminateInstances': rate(5, 100),
};

const GLOBAL_SERVICES = ['cloudfront', 'globalaccelerator', 'iam', 'organizations', 'route53'];

export interface ApiCall {
  /** As IAM knows it. */
  action: string;
  region: string;
  isChange: boolean;
}

/** The buckets that a call takes a token from, each with its name. The service's own is the last. */
export function ratesFor({ action, region, isChange }: ApiCall): [string, Rate][] {
  const [service = ''] = action.split(':');
  const place = GLOBAL_SERVICES.includes(service) ? 'global' : region;
  const ofService: [string, Rate] = [`${place}/${service}`, SERVICES[service] ?? USUAL];
  return service === 'ec2' && isChange
    ? [[`${place}/${action}`, EC2_CHANGES[action] ?? EC2_CHANGE], ofService]
    : [ofService];
}

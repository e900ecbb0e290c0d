/** "1 subnet", "2,000 subnets". */
export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
  `${amount.toLocaleString('en-US')} ${amount === 1 ? noun : plural}`;

/** "a, b and 3 more". */
export function listOf(names: string[], most = 5): string {
  const shown = names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const NOUNS: Record<string, string> = {
  'AWS::EC2::VPC': 'VPC',
  'AWS::EC2::VPCGatewayAttachment': 'gateway attachment',
  'AWS::EC2::VPCEndpoint': 'VPC endpoint',
  'AWS::EC2::VPCCidrBlock': 'CIDR block',
  'AWS::EC2::NatGateway': 'NAT gateway',
  'AWS::EC2::NetworkAcl': 'network ACL',
  'AWS::EC2::DHCPOptions': 'DHCP option set',
  'AWS::EC2::EIP': 'Elastic IP',
  'Custom::AWSCDK-EKS-Cluster': 'cluster',
  'Custom::AWSCDK-EKS-FargateProfile': 'Fargate profile',
  'Custom::AWSCDK-EKS-KubernetesResource': 'manifest',
  'Custom::AWSCDK-EKS-HelmChart': 'Helm chart',
};

/** "security group" for AWS::EC2::SecurityGroup. */
export function nounFor(type: string): string {
  const words = (type.split('::').at(-1) ?? type).split(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/);
  const spelled = words.map((word) => (/[a-z]/.test(word) ? word.toLowerCase() : word)).join(' ');
  return NOUNS[type] ?? (type.startsWith('Custom::') ? 'custom resource' : spelled);
}

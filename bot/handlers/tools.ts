// Which tool made a call. A user agent is the caller's own text, so only these names and a version are taken from it.

/** Several tools are built on Terraform's provider, and name it too. So they come first. */
const TOOLS: [name: string, pattern: RegExp][] = [
  ['Pulumi', /\bpulumi\b/i],
  ['Crossplane', /\b(?:crossplane|upjet|upbound)\b/i],
  ['OpenTofu', /\bOpenTofu\/(\d[\d.]{0,15})|\bopentofu\b/i],
  ['Terraform', /\bTerraform\/(\d[\d.]{0,15})|\bterraform\b/i],
  ['eksctl', /\beksctl[/#](\d[\d.]{0,15})|\beksctl\b/i],
  ['the AWS Load Balancer Controller', /\belbv2\.k8s\.aws\b/],
  ['Ansible', /\bansible\b/i],
  ['the AWS CLI', /\baws-cli\//],
  ['the AWS console', /\bconsole\.(?:\w+\.)?amazonaws\.com\b|^Mozilla\//],
  ['an AWS SDK', /\b(?:aws-sdk|Boto3|Botocore)\b/],
];

/** "Terraform 1.9.0". */
export function toolIn(userAgent: string): string | undefined {
  const [name, pattern] = TOOLS.find(([, one]) => one.test(userAgent)) ?? [];
  const version = pattern?.exec(userAgent)?.[1];
  return version ? `${name} ${version}` : name;
}

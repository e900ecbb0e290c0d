import * as iam from '@aws-sdk/client-iam';
import { iamOf, listed, TYPES, unlessGone } from '../../aws/iam-entities.ts';
import type { Resource } from '../../core/diagnosis.ts';
import type { DiagnosisContext } from '../context.ts';
import { awsCommand, failedWith, type Finding, type Kind, ofType } from '../kind.ts';

const KIND = 'iam-credential';
/** IAM's wording for SSH keys and for credentials that are specific to a service. */
const UNSPECIFIC = /referenced objects/i;

interface Credential {
  noun: string;
  id?: string;
  /** The `aws iam` command that removes it, and the option that takes its id. */
  removal: [string, string?];
}

async function credentialsOf(context: DiagnosisContext, user: Resource): Promise<Credential[]> {
  const client = iamOf(context.aws);
  const input = () => ({ UserName: user.id });
  const [keys, devices, certificates, sshKeys, password, specific] = await Promise.all([
    listed(iam.paginateListAccessKeys({ client }, input()), (page) => page.AccessKeyMetadata),
    listed(iam.paginateListMFADevices({ client }, input()), (page) => page.MFADevices),
    listed(iam.paginateListSigningCertificates({ client }, input()), (page) => page.Certificates),
    listed(iam.paginateListSSHPublicKeys({ client }, input()), (page) => page.SSHPublicKeys),
    unlessGone(client.send(new iam.GetLoginProfileCommand(input()))),
    UNSPECIFIC.test(user.stack?.reason ?? '')
      ? unlessGone(client.send(new iam.ListServiceSpecificCredentialsCommand(input())))
      : undefined,
  ]);
  const each = (noun: string, ids: (string | undefined)[], ...removal: Credential['removal']): Credential[] =>
    ids.map((id) => ({ noun, id, removal }));
  const outsidePassword = password && (await context.properties(user)).LoginProfile === undefined;
  const specificIds = (specific?.ServiceSpecificCredentials ?? []).map((one) => one.ServiceSpecificCredentialId);
  return [
    ...each(
      'access key',
      keys.map((key) => key.AccessKeyId),
      'delete-access-key',
      '--access-key-id',
    ),
    ...each(
      'MFA device',
      devices.map((device) => device.SerialNumber),
      'deactivate-mfa-device',
      '--serial-number',
    ),
    ...each(
      'signing certificate',
      certificates.map((one) => one.CertificateId),
      'delete-signing-certificate',
      '--certificate-id',
    ),
    ...each(
      'SSH key',
      sshKeys.map((key) => key.SSHPublicKeyId),
      'delete-ssh-public-key',
      '--ssh-public-key-id',
    ),
    ...each(
      'service credential',
      specificIds,
      'delete-service-specific-credential',
      '--service-specific-credential-id',
    ),
    ...each('console password', outsidePassword ? [undefined] : [], 'delete-login-profile'),
  ];
}

export const userCredential: Kind = {
  name: KIND,
  summary: 'An access key, password, MFA device or other credential that somebody gave the stack’s user',
  tiers: ['manual'],
  reads: [
    'iam:GetLoginProfile',
    'iam:ListAccessKeys',
    'iam:ListMFADevices',
    'iam:ListSSHPublicKeys',
    'iam:ListServiceSpecificCredentials',
    'iam:ListSigningCertificates',
  ],
  prevention: 'Use a role where you can; otherwise retire a user’s credentials before deleting its stack.',
  explains: failedWith(
    /access keys|login profile|MFA device|tokens from principal|certificates|referenced objects/i,
    TYPES.user,
  ),
  holders: {
    of: ofType(TYPES.user),
    find: async (user, context) =>
      (await credentialsOf(context, user)).map(({ noun, id, removal: [command, option] }): Finding => ({
        id: id ?? user.id,
        kind: KIND,
        label: id ? `${noun} ${id}` : `the ${noun} of ${user.id}`,
        tier: 'manual',
        identities: id ? [{ id }] : [],
        evidence: [`Somebody may still act as user ${user.id} with it, and it cannot be put back.`],
        command: awsCommand(context, 'iam', command, '--user-name', user.id, ...(option && id ? [option, id] : [])),
      })),
  },
};

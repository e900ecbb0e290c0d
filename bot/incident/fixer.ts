import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import type { Aws } from '../aws/aws.ts';
import { sessionPolicy } from '../aws/session-policy.ts';
import type { Permission } from '../core/blocker.ts';

const FIXER_SESSION = 'unstuck';
const SHORTEST_SESSION_SECONDS = 900;

/** Runs `work` as the fixer role, cut down to these permissions. */
export async function asFixer<Result>(
  aws: Aws,
  RoleArn: string | undefined,
  permissions: Permission[],
  work: (aws: Aws) => Promise<Result>,
): Promise<Result> {
  const { Credentials } = await aws.client(STSClient).send(
    new AssumeRoleCommand({
      RoleArn,
      RoleSessionName: FIXER_SESSION,
      DurationSeconds: SHORTEST_SESSION_SECONDS,
      Policy: sessionPolicy(permissions),
    }),
  );
  const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = Credentials ?? {};
  if (!accessKeyId || !secretAccessKey) throw new Error('STS gave no credentials for the fixer role.');
  const fixer = aws.with({ credentials: { accessKeyId, secretAccessKey, sessionToken } });
  try {
    return await work(fixer);
  } finally {
    fixer.close();
  }
}

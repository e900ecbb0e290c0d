import { describeFailure, failedAction, hasCode, haveCredentialsExpired } from '../aws/errors.ts';

const REFUSED_CREDENTIALS = [
  'AuthFailure',
  'InvalidClientTokenId',
  'SignatureDoesNotMatch',
  'UnrecognizedClientException',
];

/** One line that names why a command could not run. */
export function causeOf(error: unknown): string {
  if (haveCredentialsExpired(error))
    return `The AWS credentials have expired. Renew them, and run the command again. ${describeFailure(error)}`;
  if (hasCode(error, ...REFUSED_CREDENTIALS)) return `AWS refused the credentials. ${describeFailure(error)}`;
  return error instanceof Error && !failedAction(error) ? error.message : describeFailure(error);
}

import { SETTINGS_VARIABLE } from '../../bot/handlers/settings.ts';
import { addFunction, addQueue, addSecret, addStack } from '../stand-in/index.ts';

export const REQUEST_URL = 'https://receiver.example/';

/** As much of a deployment as the command line looks at. The secret starts out empty. */
export function addDeployment(account, slack, { hubAccount, ...changes } = {}) {
  const secretArn = addSecret(account, 'slack');
  const deadLetters = addQueue(account, 'dead-letters');
  const settings = {
    account: account.id,
    regions: [account.region],
    tableName: 'incidents',
    queueUrl: addQueue(account, 'wake-ups').url,
    secretId: secretArn,
    channel: slack.channel,
    approvers: [slack.approver],
    ...changes,
  };
  const Environment = { Variables: { [SETTINGS_VARIABLE]: JSON.stringify(settings) } };
  addFunction({ account }, { name: 'worker', data: { Environment } });
  addStack(account, 'unrelated', { outputs: { Url: 'https://shop.example/' } });
  const outputs = {
    UnstuckWorkerName: 'worker',
    UnstuckSecretArn: secretArn,
    UnstuckTableName: settings.tableName,
    UnstuckDeadLettersUrl: deadLetters.url,
    ...(hubAccount ? { UnstuckHubAccount: hubAccount } : { UnstuckRequestUrl: REQUEST_URL }),
  };
  return {
    stack: addStack(account, 'platform-tools', { outputs }),
    deadLetters,
    secret: () => JSON.parse(account.find(secretArn).data.SecretString ?? 'null'),
    fillIn: (secret = { botToken: slack.token, signingSecret: slack.signingSecret }) =>
      account.call('secrets-manager', 'PutSecretValue', { SecretId: secretArn, SecretString: JSON.stringify(secret) }),
  };
}

export function recordingTerminal() {
  const lines = [];
  const write = (text) => lines.push(text);
  let time = Date.now();
  const sleep = async (duration) => void (time += duration);
  return { print: write, note: write, now: () => time, sleep, output: () => lines.join('\n') };
}

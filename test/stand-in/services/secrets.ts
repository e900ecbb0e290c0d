import { refuse, tagList, type Service } from '../service.ts';

const findSecret = (account, id: string) =>
  account.all('secret').find(({ arn, data }) => id === arn || id === data.Name);

const getSecret = (account, id: string) =>
  findSecret(account, id) ?? refuse('ResourceNotFoundException', "Secrets Manager can't find the specified secret.");

export const secrets: Service = {
  sdk: 'secrets-manager',
  signedAs: ['secretsmanager'],
  access: { '*': ({ SecretId, Name }, { account }) => findSecret(account, SecretId)?.id ?? SecretId ?? Name },
  operations: {
    CreateSecret({ Name, SecretString }, { account }) {
      if (findSecret(account, Name)) refuse('ResourceExistsException', `The secret ${Name} already exists.`);
      const ARN = account.arn('secretsmanager', `secret:${Name}-${account.cloud.hex(6)}`);
      return account.add('secret', ARN, { ARN, Name, SecretString }).data;
    },
    DescribeSecret({ SecretId }, { account }) {
      const { data, tags } = getSecret(account, SecretId);
      return { ...data, Tags: tagList(tags) };
    },
    GetSecretValue({ SecretId }, { account }) {
      const { data } = getSecret(account, SecretId);
      if (data.SecretString !== undefined) return data;
      refuse(
        'ResourceNotFoundException',
        "Secrets Manager can't find the specified secret value for staging label: AWSCURRENT",
      );
    },
    PutSecretValue: ({ SecretId, SecretString }, { account }) =>
      Object.assign(getSecret(account, SecretId).data, { SecretString }),
  },
};

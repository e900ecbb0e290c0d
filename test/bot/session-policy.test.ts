import { expect, it } from '@jest/globals';
import { sessionPolicy } from '../../bot/aws/session-policy.ts';

const ROLE = 'arn:aws:iam::111122223333:role';
const statementFor = (...resources: string[]) =>
  JSON.parse(sessionPolicy([{ actions: ['iam:DetachRolePolicy'], resources }])).Statement[0];

it.each([
  [`${ROLE}/*/admin`, `${ROLE}/\${*}/admin`],
  [`${ROLE}/app*`, `${ROLE}/app\${*}`],
  [`${ROLE}/a?p`, `${ROLE}/a\${?}p`],
  [`${ROLE}/\${aws:username}`, `${ROLE}/\${$}{aws:username}`],
  ['arn:aws:s3:::lo*gs/*', 'arn:aws:s3:::lo${*}gs/*'],
  [`${ROLE}/a","*`, `${ROLE}/a","\${*}`],
])('keeps the name in %s as text', (resource, written) => {
  expect(statementFor(resource).Resource).toEqual([written]);
});

it.each(['*', 'arn:aws:s3:::logs/*', 'arn:aws:lambda:eu-west-1:111122223333:function:api:*'])(
  'keeps the wildcard in %s',
  (resource) => expect(statementFor(resource).Resource).toEqual([resource]),
);

it('grants nothing to a step that asks for nothing', () => {
  expect(statementFor().Action).toEqual(['sts:GetCallerIdentity']);
});

it('refuses a policy that is too long, rather than widen it', () => {
  const resources = Array.from({ length: 60 }, (_, index) => `${ROLE}/role-${index}`);
  expect(() => statementFor(...resources)).toThrow('AWS allows 2048');
});

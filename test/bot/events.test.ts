import { expect, it } from '@jest/globals';
import { isWatched } from '../../bot/incident/state/scope.ts';
import { messageIn } from '../../bot/handlers/queue-messages.ts';

const account = '111122223333';
const region = 'eu-west-1';
const time = '2027-01-05T09:00:00Z';
const STACK = `arn:aws:cloudformation:${region}:${account}:stack/shop/0f0e0d0c-0000-4000-8000-000000000001`;

const read = (type: string, detail: object, more = {}) =>
  messageIn(JSON.stringify({ 'detail-type': type, account, region, time, detail, ...more }), { account });
const stackEvent = (details: object, more = {}) =>
  read('CloudFormation Stack Status Change', { 'stack-id': STACK, 'status-details': details }, more);
const call = (detail: object) => read('AWS API Call via CloudTrail', detail);
const clusterDelete = (cluster: unknown, more = {}) =>
  call({ eventName: 'DeleteCluster', requestParameters: { name: 'apps' }, responseElements: { cluster }, ...more });

it('needs only a stack’s id and status', () => {
  expect(stackEvent({ status: 'DELETE_FAILED', unheardOf: 1 })).toMatchObject({
    target: { id: STACK, region },
    signal: { what: 'failed', own: false },
  });
});

it('tells a cancelled delete from an update that gives the same reason', () => {
  const reason = { 'status-reason': 'Export VpcId cannot be deleted as it is in use by shop' };
  expect(stackEvent({ status: 'UPDATE_COMPLETE', ...reason }).signal.what).toBe('cancelled');
  expect(stackEvent({ status: 'UPDATE_ROLLBACK_IN_PROGRESS', ...reason })).toBeUndefined();
});

it('ignores another account’s events', () => {
  expect(stackEvent({ status: 'DELETE_FAILED' }, { account: '444455556666' })).toBeUndefined();
});

it.each([1798761600, 1798761600000, '2027-01-01T00:00:00.000Z'])(
  'reads %p as a cluster’s creation time',
  (createdAt) => {
    expect(clusterDelete({ createdAt, resourcesVpcConfig: { vpcId: 'vpc-1' } }).signal.cluster).toEqual({
      name: 'apps',
      vpcIds: ['vpc-1'],
      createdAt: Date.UTC(2027, 0, 1),
      deleteSeenAt: Date.parse(time),
    });
  },
);

it('claims nothing about a cluster that the event does not describe', () => {
  expect(clusterDelete(null).signal.cluster).toEqual({ name: 'apps', deleteSeenAt: Date.parse(time) });
});

it('takes a DeleteCluster call that failed for no request to delete', () => {
  expect(clusterDelete(null, { errorCode: 'AccessDenied' })).toBeUndefined();
});

it('passes on a security group that was deleted by name', () => {
  const detail = { errorCode: 'Client.DependencyViolation', requestParameters: { groupName: 'web' } };
  expect(call({ eventName: 'DeleteSecurityGroup', ...detail })).toMatchObject({
    type: 'security-group-by-name',
    name: 'web',
  });
});

it('names the field that an event lacks', () => {
  expect(() => stackEvent({})).toThrow('status');
});

it.each([
  ['dev-*', 'Dev-shop', true],
  ['dev-*', 'prod-dev-shop', false],
  ['*-pr-*', 'shop-pr-12', true],
  ['a*a', 'a', false],
  ['shop', 'shop-2', false],
  ['s.op', 'shop', false],
])('with include %s, watching %s is %s', (pattern, name, watched) => {
  expect(isWatched({ include: { names: [pattern] } }, { name, tags: {} })).toBe(watched);
});

import { beforeEach, describe, expect, test } from '@jest/globals';
import {
  addCluster,
  addCredential,
  addInstance,
  addInstanceProfile,
  addMember,
  addNetwork,
  addPolicy,
  addRole,
  addStack,
  addUser,
  addUserGroup,
  allowing,
  attachPolicy,
  denying,
  MINUTE,
  ownedBy,
  putInlinePolicy,
  setBoundary,
} from '../stand-in/index.ts';
import { approveEverything, expectNothingChanges, pass } from './approving.ts';
import { aws, examine, failToDelete } from './naming.ts';

let account, stack;
beforeEach(() => {
  account = aws.freshAccount();
  stack = addStack(account);
});

const ownRole = (options = {}) =>
  addRole(account, { stack, name: 'worker', path: '/app/', logicalId: 'Role', ...options });

/** A resource that stands for a tie, as AWS::IAM::Policy does. */
const declareTie = (owner, tie, type, properties, more = {}) =>
  owner.add({
    logicalId: 'Tie',
    type,
    physicalId: `${owner.name}-Tie-1A2B`,
    thing: tie,
    properties,
    delete: () => account.remove(tie),
    ...more,
  });

describe.each([
  ['role', addRole],
  ['user', addUser],
  ['group', addUserGroup],
])('the stack’s %s', (_, add) => {
  test('loses outside policies, which stay on everybody else', async () => {
    const policy = addPolicy(account);
    const [ours, theirs] = [add(account, { stack, name: 'worker', path: '/app/' }), add(account, { name: 'worker-2' })];
    attachPolicy(account, ours, policy);
    putInlinePolicy(account, ours, 'debug');
    const staying = [policy, attachPolicy(account, theirs, policy), putInlinePolicy(account, theirs, 'debug')];

    const { tiers, named } = await failToDelete(stack);
    expect(tiers).toEqual({ [policy]: 'approval', debug: 'approval' });
    expect(JSON.parse(named('debug').step.record)).toEqual(allowing);
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(staying.filter(account.exists)).toEqual(staying);
  });

  test.each([
    ['managed', (arn) => attachPolicy(account, arn, addPolicy(account, { name: 'fence', document: denying }))],
    ['inline', (arn) => putInlinePolicy(account, arn, 'fence', denying)],
  ])('keeps a denying %s policy, and so keeps the rest', async (_, fence) => {
    const principal = add(account, { stack, name: 'worker' });
    fence(principal);
    attachPolicy(account, principal, addPolicy(account));
    expect(Object.values((await failToDelete(stack)).tiers)).toEqual(['manual', 'manual']);
    await expectNothingChanges(stack);
  });
});

describe('a policy on the stack’s role', () => {
  test('is one blocker for each role', async () => {
    const policy = addPolicy(account);
    for (const name of ['a', 'b']) attachPolicy(account, addRole(account, { stack, name }), policy);
    expect((await failToDelete(stack)).blockers.map(({ blocks }) => blocks)).toEqual([['a'], ['b']]);
  });

  test('is no blocker if the template puts it there, however it is written', async () => {
    const role = ownRole();
    for (const name of ['joined', 'substituted', 'chosen']) attachPolicy(account, role, addPolicy(account, { name }));
    attachPolicy(account, role, addPolicy(account, { stack, name: 'referred', logicalId: 'Referred' }));
    attachPolicy(
      account,
      role,
      addPolicy(account, { stack, name: 'attaching', properties: { Roles: [{ Ref: 'Role' }] } }),
    );
    putInlinePolicy(account, role, 'embedded');
    declareTie(stack, putInlinePolicy(account, role, 'default'), 'AWS::IAM::Policy', {
      PolicyName: 'default',
      Roles: [{ Ref: 'Role' }],
    });
    addInstanceProfile(account, { stack, role });
    stack.resource('Role').properties = {
      Policies: [{ PolicyName: 'embedded' }],
      ManagedPolicyArns: [
        { 'Fn::Join': ['', ['arn:', { Ref: 'AWS::Partition' }, `:iam::${account.id}:policy/joined`]] },
        { 'Fn::Sub': 'arn:${AWS::Partition}:iam::${AWS::AccountId}:policy/substituted' },
        { 'Fn::If': ['Wanted', account.arn('iam', 'policy/chosen'), { Ref: 'AWS::NoValue' }] },
        { Ref: 'Referred' },
      ],
    };
    expect((await examine(stack)).blockers).toEqual([]);

    const stray = addPolicy(account, { name: 'joined-2' });
    attachPolicy(account, role, stray);
    expect((await examine(stack)).tiers).toEqual({ [stray]: 'manual' });
  });

  test.each([
    [
      'inline',
      (role, owner) =>
        declareTie(owner, putInlinePolicy(account, role, 'grant'), 'AWS::IAM::Policy', {
          PolicyName: 'grant',
          Roles: [{ 'Fn::ImportValue': 'role' }],
        }),
    ],
    [
      'managed',
      (role, owner) =>
        attachPolicy(account, role, addPolicy(account, { stack: owner, properties: { Roles: ['worker'] } })),
    ],
  ])('stays if another stack put it there: %s', async (_, grant) => {
    grant(ownRole(), addStack(account, 'shop'));
    expect((await failToDelete(stack)).blockers[0].evidence.join(' ')).toContain('stack shop');
    await expectNothingChanges(stack);
  });

  test('is detached if another stack only owns the policy', async () => {
    const policy = addPolicy(account, { stack: addStack(account, 'baseline'), properties: { Roles: ['auditor'] } });
    attachPolicy(account, ownRole(), policy);
    stack.deleteAndWait();
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(account.exists(policy)).toBe(true);
  });

  test('stays if it cannot be read', async () => {
    const policy = addPolicy(account);
    attachPolicy(account, ownRole(), policy);
    aws.deny('iam:GetPolicyVersion');
    expect((await failToDelete(stack)).said(policy)).toContain('iam:GetPolicyVersion is missing');
    await expectNothingChanges(stack);
  });

  test('stays if the role is tagged to stay', async () => {
    attachPolicy(account, ownRole({ tags: { 'unstuck:keep': '' } }), addPolicy(account));
    stack.deleteAndWait();
    await expectNothingChanges(stack);
  });

  test('stays for as long as something in the stack runs as the role', async () => {
    const tie = attachPolicy(account, ownRole(), addPolicy(account));
    let released = false;
    const properties = { Role: { 'Fn::GetAtt': ['Role', 'Arn'] } };
    stack.add({
      logicalId: 'Job',
      type: 'AWS::Glue::Job',
      physicalId: 'job',
      dependsOn: ['Role'],
      properties,
      delete: () => {},
      gone: () => released,
    });
    stack.delete();
    aws.clock.advance(MINUTE);
    await pass(stack);
    expect(account.exists(tie)).toBe(true);

    released = true;
    stack.wait();
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
  });

  test.each([0, 1])('and the role stay if that is a newer one of the same name, with %i policies', async (policies) => {
    const role = ownRole();
    const tie = putInlinePolicy(account, role, 'debug');
    stack.deleteAndWait();
    aws.clock.advance(MINUTE);
    if (!policies) account.remove(tie);
    Object.assign(account.find(role), { tags: {} }).data.CreateDate = aws.clock.date();
    expect((await examine(stack)).named('worker').command).toContain('--retain-resources Role');
    await expectNothingChanges(stack);
  });
});

describe('the stack’s policy', () => {
  test('is detached from an outside role, which keeps its other policies', async () => {
    const role = addRole(account, { name: 'reporting' });
    attachPolicy(account, role, addPolicy(account, { stack }));
    const other = attachPolicy(account, role, addPolicy(account, { name: 'other' }));
    expect((await failToDelete(stack)).tiers).toEqual({ reporting: 'approval' });
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect([role, other].map(account.exists)).toEqual([true, true]);
  });

  test('is one blocker when somebody attached it to the stack’s own role', async () => {
    attachPolicy(account, ownRole(), addPolicy(account, { stack }));
    expect((await failToDelete(stack)).blockers).toHaveLength(1);
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
  });

  test.each([
    ['another stack’s role', attachPolicy, () => ({ stack: addStack(account, 'shop') })],
    ['a role that the stack retains', attachPolicy, () => ({ stack, retain: true })],
    ['a role that is tagged to stay', attachPolicy, () => ({ tags: { 'unstuck:keep': '' } })],
    ['a role whose boundary it is', setBoundary, () => ({})],
  ])('stays on %s', async (_, tie, options) => {
    tie(account, addRole(account, { name: 'reporting', ...options() }), addPolicy(account, { stack }));
    expect((await failToDelete(stack)).tiers).toEqual({ reporting: 'manual' });
    await expectNothingChanges(stack);
  });
});

describe('memberships', () => {
  test('end at the stack’s user and group, and nowhere else', async () => {
    const [dana, admins] = [addUser(account, { name: 'dana' }), addUserGroup(account, { name: 'admins' })];
    addMember(account, dana, addUserGroup(account, { stack }));
    addMember(account, addUser(account, { stack }), admins);
    const unrelated = addMember(account, dana, admins);
    expect((await failToDelete(stack)).tiers).toEqual({ dana: 'approval', admins: 'approval' });
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect([dana, admins, unrelated].map(account.exists)).toEqual([true, true, true]);
  });

  test('are no blockers if the template has them', async () => {
    const group = addUserGroup(account, { stack, logicalId: 'Team' });
    addMember(account, addUser(account, { stack, properties: { Groups: [{ Ref: 'Team' }] } }), group);
    const added = addMember(account, addUser(account, { name: 'dana' }), group);
    declareTie(stack, added, 'AWS::IAM::UserToGroupAddition', { GroupName: { Ref: 'Team' }, Users: ['dana'] });
    expect((await examine(stack)).blockers).toEqual([]);
  });

  test('stay if the group denies something to its members', async () => {
    const group = addUserGroup(account, { stack, properties: { Policies: [{ PolicyName: 'fence' }] } });
    putInlinePolicy(account, group, 'fence', denying);
    addMember(account, addUser(account, { name: 'dana' }), group);
    expect((await failToDelete(stack)).said('dana')).toContain('denies');
    await expectNothingChanges(stack);
  });
});

test('a user’s credentials are named, and then nothing is taken from the user', async () => {
  const user = addUser(account, { stack });
  const ids = { AccessKeyId: 'key-1', SerialNumber: 'mfa-1', CertificateId: 'certificate-1', SSHPublicKeyId: 'ssh-1' };
  for (const [field, id] of Object.entries(ids)) addCredential(account, user, field, id);
  addCredential(account, user, 'Password');
  putInlinePolicy(account, user, 'debug');
  const { tiers, named } = await failToDelete(stack);
  expect(Object.keys(tiers).sort()).toEqual([...Object.values(ids), 'deployer', 'debug'].sort());
  expect(named('key-1').command).toContain('delete-access-key --user-name deployer --access-key-id key-1');
  await expectNothingChanges(stack);
});

test('a credential for one service is named once the delete has failed on it', async () => {
  addCredential(account, addUser(account, { stack }), 'ServiceSpecificCredentialId', 'git-1');
  expect((await failToDelete(stack)).tiers).toEqual({ 'git-1': 'manual' });
});

describe('an instance profile with the stack’s role', () => {
  test('only loses the role', async () => {
    const profile = addInstanceProfile(account, { role: ownRole() });
    stack.deleteAndWait();
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(account.exists(profile)).toBe(true);
  });

  test('goes after its nodes if Karpenter made it for the stack’s cluster', async () => {
    const network = addNetwork(stack);
    const tags = ownedBy(addCluster(network, { stack }));
    const profile = addInstanceProfile(account, { role: ownRole(), name: 'demo_123', tags });
    const node = addInstance(network, { profile, tags: { ...tags, 'karpenter.sh/nodepool': 'default' } });
    stack.deleteAndWait();
    await pass(stack);
    expect(aws.mutations.filter(({ sdk }) => sdk === 'iam')).toEqual([]);
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect([profile, node].map(account.exists)).toEqual([false, false]);
  });

  test('is not deleted for a cluster that is merely unknown', async () => {
    const profile = addInstanceProfile(account, { role: ownRole(), name: 'kops_123', tags: ownedBy('kops') });
    stack.deleteAndWait();
    expect(await approveEverything(stack)).toBe('DELETE_COMPLETE');
    expect(account.exists(profile)).toBe(true);
  });

  test.each([
    ['a live cluster’s', () => ({ tags: ownedBy(addCluster(addNetwork(account), { name: 'payments' })) })],
    ['for another region', () => ({ tags: { ...ownedBy('demo'), 'topology.kubernetes.io/region': 'us-east-1' } })],
    ['another stack’s', () => ({ stack: addStack(account, 'shop') })],
  ])('stays if it is %s', async (_, options) => {
    addInstanceProfile(account, { role: ownRole(), ...options() });
    expect((await failToDelete(stack)).tiers).toEqual({ profile: 'manual' });
    await expectNothingChanges(stack);
  });

  test('stays, with the role’s policies, while an outside instance uses it', async () => {
    const role = ownRole();
    putInlinePolicy(account, role, 'debug');
    const instance = addInstance(addNetwork(account), {
      profile: addInstanceProfile(account, { role }),
      stopped: true,
    });
    expect((await failToDelete(stack)).tiers).toEqual({ profile: 'manual', [instance]: 'manual', debug: 'manual' });
    await expectNothingChanges(stack);
  });

  test('is no blocker if EKS made it for the stack’s node group', async () => {
    addInstanceProfile(account, { role: ownRole(), name: `eks-${aws.uuid()}` });
    stack.add({ logicalId: 'Nodes', type: 'AWS::EKS::Nodegroup', physicalId: 'demo/nodes' });
    expect((await examine(stack)).blockers).toEqual([]);
  });
});

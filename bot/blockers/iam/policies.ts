// IAM has each of these calls three times: for roles, for users and for groups.
import * as iam from '@aws-sdk/client-iam';
import { z } from 'zod';
import { type Aws, once } from '../../aws/aws.ts';
import { detailsOf, iamOf, listed, type Principal, type PrincipalType } from '../../aws/iam-entities.ts';

type Client = iam.IAMClient;

interface PolicyCalls {
  attached: (client: Client, name: string) => AsyncIterable<{ AttachedPolicies?: iam.AttachedPolicy[] }>;
  detach: (client: Client, name: string, PolicyArn: string) => Promise<unknown>;
  inline: (client: Client, name: string) => AsyncIterable<{ PolicyNames?: string[] }>;
  readInline: (client: Client, name: string, PolicyName: string) => Promise<{ PolicyDocument?: string }>;
  deleteInline: (client: Client, name: string, PolicyName: string) => Promise<unknown>;
}

export const CALLS: Record<PrincipalType, PolicyCalls> = {
  role: {
    attached: (client, RoleName) => iam.paginateListAttachedRolePolicies({ client }, { RoleName }),
    detach: (client, RoleName, PolicyArn) => client.send(new iam.DetachRolePolicyCommand({ RoleName, PolicyArn })),
    inline: (client, RoleName) => iam.paginateListRolePolicies({ client }, { RoleName }),
    readInline: (client, RoleName, PolicyName) => client.send(new iam.GetRolePolicyCommand({ RoleName, PolicyName })),
    deleteInline: (client, RoleName, PolicyName) =>
      client.send(new iam.DeleteRolePolicyCommand({ RoleName, PolicyName })),
  },
  user: {
    attached: (client, UserName) => iam.paginateListAttachedUserPolicies({ client }, { UserName }),
    detach: (client, UserName, PolicyArn) => client.send(new iam.DetachUserPolicyCommand({ UserName, PolicyArn })),
    inline: (client, UserName) => iam.paginateListUserPolicies({ client }, { UserName }),
    readInline: (client, UserName, PolicyName) => client.send(new iam.GetUserPolicyCommand({ UserName, PolicyName })),
    deleteInline: (client, UserName, PolicyName) =>
      client.send(new iam.DeleteUserPolicyCommand({ UserName, PolicyName })),
  },
  group: {
    attached: (client, GroupName) => iam.paginateListAttachedGroupPolicies({ client }, { GroupName }),
    detach: (client, GroupName, PolicyArn) => client.send(new iam.DetachGroupPolicyCommand({ GroupName, PolicyArn })),
    inline: (client, GroupName) => iam.paginateListGroupPolicies({ client }, { GroupName }),
    readInline: (client, GroupName, PolicyName) =>
      client.send(new iam.GetGroupPolicyCommand({ GroupName, PolicyName })),
    deleteInline: (client, GroupName, PolicyName) =>
      client.send(new iam.DeleteGroupPolicyCommand({ GroupName, PolicyName })),
  },
};

export async function attachedArns(aws: Aws, { sort, id }: Principal): Promise<string[]> {
  const policies = await listed(CALLS[sort].attached(iamOf(aws), id), (page) => page.AttachedPolicies);
  return policies.flatMap(({ PolicyArn }) => PolicyArn ?? []);
}

export const inlineNames = (aws: Aws, { sort, id }: Principal): Promise<string[]> =>
  listed(CALLS[sort].inline(iamOf(aws), id), (page) => page.PolicyNames);

const statement = z.looseObject({ Effect: z.string() });
const documentSchema = z.looseObject({ Statement: z.union([statement, z.array(statement)]) });

export type PolicyDocument = z.infer<typeof documentSchema>;

function parseDocument(encoded = ''): PolicyDocument {
  try {
    return documentSchema.parse(JSON.parse(decodeURIComponent(encoded)));
  } catch (cause) {
    throw new Error('A policy’s document cannot be read', { cause });
  }
}

export const denies = ({ Statement }: PolicyDocument): boolean =>
  [Statement].flat().some(({ Effect }) => Effect !== 'Allow');

export const managedDocument = once(async (aws, PolicyArn: string) => {
  const { defaultVersion: VersionId } = await detailsOf(aws, { sort: 'policy', id: PolicyArn });
  const { PolicyVersion } = await iamOf(aws).send(new iam.GetPolicyVersionCommand({ PolicyArn, VersionId }));
  return parseDocument(PolicyVersion?.Document);
});

export const inlineDocument = async (aws: Aws, { sort, id }: Principal, name: string): Promise<PolicyDocument> =>
  parseDocument((await CALLS[sort].readInline(iamOf(aws), id, name)).PolicyDocument);

/** Whether any of a group's policies denies something to its members. */
export const groupDenies = once(async (aws, id: string) => {
  const group: Principal = { sort: 'group', id };
  const [arns, names] = await Promise.all([attachedArns(aws, group), inlineNames(aws, group)]);
  const documents = await Promise.all([
    ...arns.map((arn) => managedDocument(aws, arn)),
    ...names.map((name) => inlineDocument(aws, group, name)),
  ]);
  return documents.some(denies);
});

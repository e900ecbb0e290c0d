import type { Kind } from '../kind.ts';
import { attachedPolicy } from './attached-policy.ts';
import { userCredential } from './credentials.ts';
import { inlinePolicy } from './inline-policy.ts';
import { instanceProfile } from './instance-profile.ts';
import { groupMembership } from './membership.ts';

export const IAM_KINDS: Kind[] = [attachedPolicy, inlinePolicy, instanceProfile, groupMembership, userCredential];

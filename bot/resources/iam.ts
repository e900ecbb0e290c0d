import { detailsOf, type EntityType, instanceProfileNamed, TYPES, unlessGone } from '../aws/iam-entities.ts';
import { required } from '../aws/required.ts';
import { tagsOf } from '../aws/tags.ts';
import type { Tags } from '../core/tags.ts';
import { capitalised } from '../core/words.ts';
import type { Inspection, Row } from './row.ts';

export const INSTANCE_PROFILE = 'AWS::IAM::InstanceProfile';

const inspectionOf = (arn: string, tags: Tags, createdAt?: Date): Inspection => ({
  arn,
  tags,
  protection: null,
  age: { createdAt: required(createdAt, 'a creation time') },
  data: null,
  dependents: [],
});

const entityRow = (sort: EntityType): Row => ({
  types: [TYPES[sort]],
  noun: sort,
  reads: [`iam:Get${capitalised(sort)}`],
  async inspect(aws, { id }) {
    const details = await unlessGone(detailsOf(aws, { sort, id }));
    return details ? inspectionOf(details.arn, details.tags, details.createdAt) : 'not-found';
  },
});

export const IAM_ROWS: Row[] = [
  ...(['role', 'user', 'group', 'policy'] as const).map(entityRow),
  {
    types: [INSTANCE_PROFILE],
    noun: 'instance profile',
    reads: ['iam:GetInstanceProfile'],
    async inspect(aws, { id }) {
      const profile = await instanceProfileNamed(aws, id);
      return profile
        ? inspectionOf(required(profile.Arn, 'an ARN'), tagsOf(profile.Tags), profile.CreateDate)
        : 'not-found';
    },
  },
];

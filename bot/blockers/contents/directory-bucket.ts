import { unless } from '../../aws/errors.ts';
import { awsCommand, failedWith, type Kind, ofType } from '../kind.ts';
import { measure } from './amount.ts';
import { emptying } from './emptying.ts';
import { empty } from './item-source.ts';
import { objectsIn, uploadsIn } from './s3.ts';

const TYPE = 'AWS::S3Express::DirectoryBucket';
/** One permission covers listing and deleting. The SDK opens the session. */
const SESSION = 's3express:CreateSession';

export const directoryBucketContents: Kind = {
  name: 'directory-bucket-contents',
  summary: 'Objects and unfinished uploads in the stack’s S3 directory bucket',
  tiers: ['approval', 'manual'],
  reads: [SESSION],
  changes: [SESSION],
  optIn: 'emptying',
  prevention: 'Empty a directory bucket before deleting its stack, or give it a Retain policy.',
  explains: failedWith(/not empty|BucketNotEmpty/i, TYPE),
  holders: {
    of: ofType(TYPE),
    async find(resource, context) {
      const name = resource.id;
      const bucket = { Bucket: name, ExpectedBucketOwner: context.place.account };
      const sources = [objectsIn(bucket), uploadsIn(bucket)];
      const amount = await unless('NoSuchBucket', measure(context.aws, sources));
      if (!amount) return [];
      const arn = context.place.arn('s3express', `bucket/${name}`);
      return emptying(context, resource, {
        kind: directoryBucketContents.name,
        noun: 'directory bucket',
        name,
        amount,
        permissions: [{ actions: [SESSION], resources: [arn] }],
        run: (aws, runContext) => unless('NoSuchBucket', empty(aws, sources, runContext)),
        command: awsCommand(context, 's3', 'rm', `s3://${name}`, '--recursive'),
      });
    },
  },
};

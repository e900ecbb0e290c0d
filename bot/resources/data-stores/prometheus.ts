import * as sdk from '@aws-sdk/client-amp';
import { parse } from '@aws-sdk/util-arn-parser';
import { inspector } from '../inspector.ts';

export const workspace = inspector(sdk.AmpClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const [, workspaceId] = parse(id).resource.split('/');
    return (await client.send(new sdk.DescribeWorkspaceCommand({ workspaceId }))).workspace;
  },
  read: (found) => ({ tags: found.tags ?? {}, protection: null, age: 'generated-id', data: {} }),
});

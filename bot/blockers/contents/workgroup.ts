import * as athena from '@aws-sdk/client-athena';
import { collect } from '../../aws/aws.ts';
import { hasCode } from '../../aws/errors.ts';
import { type Claim, keptClaims, searchClaims } from '../claims.ts';
import type { DiagnosisContext } from '../context.ts';
import { awsCommand, failedWith, type Kind, ofType } from '../kind.ts';
import { hasFailed } from '../resource-status.ts';
import { amountOf } from './amount.ts';
import { emptiesItself, emptying } from './emptying.ts';
import { BY_ID, splitByOwner } from './item-owners.ts';
import type { Item } from './item-source.ts';

const KIND = 'workgroup-contents';
const TYPE = 'AWS::Athena::WorkGroup';
const STATEMENT = 'AWS::Athena::PreparedStatement';
const DELETE = 'athena:DeleteWorkGroup';
const NOT_EMPTY = /is not empty/i;

/** Athena has one code for every refusal, so only the wording tells "no such workgroup" from the rest. */
function absent(error: unknown): undefined {
  if (hasCode(error, 'InvalidRequestException') && /not found|does not exist/i.test((error as Error).message))
    return undefined;
  throw error;
}

/** A prepared statement's id is `name|workgroup`. */
const othersStatements = (context: DiagnosisContext, foreign: Claim[], workgroup: string): Item[] =>
  [...keptClaims(context, [STATEMENT]), ...foreign]
    .map(({ member }) => member.physicalId)
    .filter((id) => id.endsWith(`|${workgroup}`))
    .map((id) => ({ noun: 'prepared statement', name: id, version: id }));

export const workgroupContents: Kind = {
  name: KIND,
  summary:
    'Saved queries and query history in the stack’s Athena workgroup. They go with the workgroup; results in S3 stay',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['athena:GetWorkGroup', 'athena:ListNamedQueries', 'athena:ListQueryExecutions'],
  changes: [DELETE],
  optIn: 'emptying',
  prevention: 'Set RecursiveDeleteOption on a disposable workgroup.',
  explains: failedWith(NOT_EMPTY, TYPE),
  holders: {
    of: ofType(TYPE),
    async find(resource, context) {
      const emptiedByStack = await emptiesItself(context, resource, 'RecursiveDeleteOption');
      const WorkGroup = resource.id;
      const client = context.aws.client(athena.AthenaClient);
      const group = (await client.send(new athena.GetWorkGroupCommand({ WorkGroup })).catch(absent))?.WorkGroup;
      if (!group) return [];

      const [savedIds, history] = await Promise.all([
        collect(athena.paginateListNamedQueries({ client }, { WorkGroup }), (page) => page.NamedQueryIds),
        client.send(new athena.ListQueryExecutionsCommand({ WorkGroup })),
      ]);
      const saved = savedIds.map((id) => ({ noun: 'saved query', name: id, version: id }));
      const { claims, unchecked } = await searchClaims(context, [STATEMENT]);
      const { unowned, owned } = await splitByOwner(
        context,
        [...saved, ...othersStatements(context, claims, WorkGroup)],
        {
          kind: KIND,
          types: ['AWS::Athena::NamedQuery', STATEMENT],
          ...BY_ID,
        },
      );
      // The one step takes everything, so nothing is offered while some of it is another's.
      if (owned.length > 0) return owned;
      const items = [...unowned, ...(history.QueryExecutionIds ?? []).map((name) => ({ noun: 'past query', name }))];
      const refused = hasFailed(resource) && NOT_EMPTY.test(resource.stack?.reason ?? '') && saved.length === 0;
      const unlisted = items.length === 0 && refused ? [{ noun: 'prepared statement or notebook', name: '' }] : [];

      const arn = context.place.arn('athena', `workgroup/${WorkGroup}`);
      return emptying(context, resource, {
        kind: KIND,
        noun: 'workgroup',
        name: WorkGroup,
        amount: amountOf([...items, ...unlisted], Boolean(history.NextToken) || unlisted.length > 0),
        emptiedByStack,
        unchecked,
        notes: ['Athena empties a workgroup only by deleting it, with any prepared statements and notebooks.'],
        permissions: [{ actions: [DELETE], resources: [arn] }],
        async run(aws) {
          const command = new athena.DeleteWorkGroupCommand({ WorkGroup, RecursiveDeleteOption: true });
          await aws.client(athena.AthenaClient).send(command).catch(absent);
        },
        command: awsCommand(
          context,
          'athena',
          'delete-work-group',
          '--work-group',
          WorkGroup,
          '--recursive-delete-option',
        ),
      });
    },
  },
};

import * as route53 from '@aws-sdk/client-route-53';
import type { Aws } from '../../aws/aws.ts';
import { unless } from '../../aws/errors.ts';
import type { Properties } from '../../aws/template.ts';
import { count, listOf } from '../../core/words.ts';
import { type Claim, entriesOf, names } from '../claims.ts';
import { awsCommand, failedWith, type Finding, type Kind, ofType, type Run } from '../kind.ts';
import { amountOf } from './amount.ts';
import { emptying } from './emptying.ts';
import { splitByOwner } from './item-owners.ts';
import type { Item } from './item-source.ts';

const KIND = 'zone-contents';
const TYPE = 'AWS::Route53::HostedZone';
const RECORD = 'AWS::Route53::RecordSet';
const CHANGES = ['route53:ListResourceRecordSets', 'route53:ChangeResourceRecordSets'];
const GONE = 'NoSuchHostedZone';
/** A change may hold 32,000 characters and 1,000 values. As JSON, a value takes at least 13 characters. */
const BATCH_CHARACTERS = 12_000;
const MAX_COMMAND_LENGTH = 1500;
/** Each takes a call to CloudFormation. */
const MAX_NAMES_ASKED = 20;

interface Zone {
  id: string;
  name: string;
}

type DnsRecord = Item & { set: route53.ResourceRecordSet };

/** Route 53 lists a name with a final dot, and with octal escapes such as \052 for `*`. */
const plain = (name = ''): string =>
  name.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))).replace(/\.$/, '');

/** All but the zone's own SOA and NS, which go with it. */
async function recordsIn(aws: Aws, zone: Zone): Promise<DnsRecord[]> {
  const sets: route53.ResourceRecordSet[] = [];
  let page: route53.ListResourceRecordSetsResponse | undefined;
  do {
    const command = new route53.ListResourceRecordSetsCommand({
      HostedZoneId: zone.id,
      StartRecordName: page?.NextRecordName,
      StartRecordType: page?.NextRecordType,
      StartRecordIdentifier: page?.NextRecordIdentifier,
    });
    page = await aws.client(route53.Route53Client).send(command);
    sets.push(...(page.ResourceRecordSets ?? []));
  } while (page.IsTruncated);
  return sets
    .filter(({ Name, Type }) => plain(Name) !== zone.name || (Type !== 'SOA' && Type !== 'NS'))
    .map((set) => ({
      noun: 'record',
      name: plain(set.Name),
      version: [zone.id, set.Type, set.SetIdentifier].join(' '),
      set,
    }));
}

/** Whatever a template leaves open counts as a match, so that a stack's record is never taken for an unowned one. */
async function declares(claim: Claim, zone: Zone, { name, set }: DnsRecord): Promise<boolean> {
  const single = claim.member.resource.type === RECORD;
  if (single && plain(claim.member.physicalId).toLowerCase() !== name.toLowerCase()) return false;
  const properties = await claim.properties();
  const allows = (property: unknown, ...spellings: string[]): boolean =>
    property === undefined || spellings.some((spelling) => names(claim, property, spelling));
  const matches = (entry: Properties): boolean =>
    (single || allows(entry.Name, name, `${name}.`, set.Name ?? '')) &&
    allows(entry.Type, set.Type ?? '') &&
    allows(entry.SetIdentifier, set.SetIdentifier ?? '');
  return (
    allows(properties.HostedZoneId, zone.id, `/hostedzone/${zone.id}`) &&
    allows(properties.HostedZoneName, zone.name, `${zone.name}.`) &&
    (single ? [properties] : entriesOf(properties.RecordSets)).some(matches)
  );
}

/** A record that a template declares by itself has its name as its physical id. One in a group has none. */
function idsToAsk(records: DnsRecord[]): string[] {
  const ids = [...new Set(records.map(({ name }) => name))];
  return ids.length <= MAX_NAMES_ASKED ? ids : [];
}

function* batchesOf(records: DnsRecord[]): Iterable<route53.ChangeBatch & { Changes: route53.Change[] }> {
  let Changes: route53.Change[] = [];
  let characters = 0;
  // An alias goes before the record that it points at.
  for (const { set } of records.toSorted((a, b) => Number(!a.set.AliasTarget) - Number(!b.set.AliasTarget))) {
    const length = JSON.stringify(set).length;
    if (characters > 0 && characters + length > BATCH_CHARACTERS) {
      yield { Changes };
      [Changes, characters] = [[], 0];
    }
    Changes.push({ Action: 'DELETE', ResourceRecordSet: set });
    characters += length;
  }
  if (characters > 0) yield { Changes };
}

/** Deletes the records that still read as they did. Route 53 takes one change to a zone at a time. */
const deleting =
  (zone: Zone, unowned: DnsRecord[]): Run =>
  async (aws, { outOfTime, progress }) => {
    const diagnosed = new Set(unowned.map(({ set }) => JSON.stringify(set)));
    const records = (await unless(GONE, recordsIn(aws, zone))) ?? [];
    let deleted = 0;
    for (const ChangeBatch of batchesOf(records.filter(({ set }) => diagnosed.has(JSON.stringify(set))))) {
      if (outOfTime()) return 'unfinished';
      const command = new route53.ChangeResourceRecordSetsCommand({ HostedZoneId: zone.id, ChangeBatch });
      await aws.client(route53.Route53Client).send(command);
      deleted += ChangeBatch.Changes.length;
      progress(`Deleted ${count(deleted, 'record')}.`);
    }
  };

const madeByTrafficPolicy = ({ name, version, set }: DnsRecord): Finding => ({
  id: name,
  kind: KIND,
  scope: version,
  label: `record ${name}`,
  tier: 'manual',
  identities: [],
  evidence: [`It belongs to traffic policy instance ${set.TrafficPolicyInstanceId}.`],
});

export const zoneContents: Kind = {
  name: KIND,
  summary:
    'Records in the stack’s hosted zone that no stack made, such as those of ExternalDNS or of certificate validation',
  tiers: ['approval', 'wait', 'manual'],
  reads: ['route53:GetHostedZone', 'route53:ListResourceRecordSets'],
  changes: CHANGES,
  optIn: 'emptying',
  prevention: 'Keep a zone that controllers or certificates write to in a stack that outlives them.',
  explains: failedWith(/non-required resource record sets|records that are not SOA or NS|HostedZoneNotEmpty/i, TYPE),
  holders: {
    of: ofType(TYPE),
    async find(resource, context) {
      const id = resource.id.replace('/hostedzone/', '');
      const client = context.aws.client(route53.Route53Client);
      const described = await unless(GONE, client.send(new route53.GetHostedZoneCommand({ Id: id })));
      if (!described) return [];
      const zone = { id, name: plain(described.HostedZone?.Name) };
      const records = await recordsIn(context.aws, zone);
      const { unowned, owned, unchecked } = await splitByOwner(
        context,
        records.filter(({ set }) => !set.TrafficPolicyInstanceId),
        {
          kind: KIND,
          types: [RECORD, `${RECORD}Group`],
          made: (claim, record) => declares(claim, zone, record),
          idsToAsk,
        },
      );

      const change = JSON.stringify([...batchesOf(unowned)][0] ?? {});
      const offer = emptying(context, resource, {
        kind: KIND,
        noun: 'hosted zone',
        name: zone.name,
        id: `${zone.name} (${id})`,
        amount: amountOf(unowned),
        items: unowned,
        unchecked,
        notes: [`They are ${listOf(unowned.map(({ name, set }) => `${name} (${set.Type})`))}.`],
        permissions: [{ actions: CHANGES, resources: [`arn:${context.place.partition}:route53:::hostedzone/${id}`] }],
        run: deleting(zone, unowned),
        command:
          change.length > MAX_COMMAND_LENGTH
            ? undefined
            : awsCommand(
                context,
                'route53',
                'change-resource-record-sets',
                '--hosted-zone-id',
                id,
                '--change-batch',
                change,
              ),
        link: context.place.link('route53/v2', `ListRecordSets/${id}`).replace('/home?', '/hostedzones?'),
      });
      return [...records.filter(({ set }) => set.TrafficPolicyInstanceId).map(madeByTrafficPolicy), ...owned, ...offer];
    },
  },
};

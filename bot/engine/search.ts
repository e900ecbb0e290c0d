// Follows holders outwards from what is meant to go, so that one pass finds every layer.
import { interfacesIn, isDetached } from '../aws/network.ts';
import { KINDS } from '../blockers/index.ts';
import type { Finding } from '../blockers/kind.ts';
import { identifyAll } from '../blockers/network/interfaces.ts';
import { CONNECTIVITY_TYPES, vpcOf } from '../blockers/network/locate.ts';
import { CLUSTER_LEFTOVERS, COMPANION, type DiagnosisContext } from '../blockers/context.ts';
import { failedLookup, unseenWorkloads } from '../blockers/unknown.ts';
import { isStricter } from '../core/blocker.ts';
import type { Resource } from '../core/diagnosis.ts';

export interface MergedFinding {
  key: string;
  finding: Finding;
  blocks: Set<string>;
  covers: Set<string>;
}

const keyOf = ({ kind, id, scope }: Finding): string => [kind, id, ...(scope ? [scope] : [])].join(' ');

export class Search {
  readonly merged = new Map<string, MergedFinding>();
  private readonly examined = new Set<string>();

  constructor(private readonly context: DiagnosisContext) {}

  private add(finding: Finding, held: string[]): void {
    const key = keyOf(finding);
    const entry = this.merged.get(key) ?? { key, finding, blocks: new Set(), covers: new Set() };
    const earlier = entry.finding;
    entry.finding = {
      ...(isStricter(finding.tier, earlier.tier) ? finding : earlier),
      protection: earlier.protection ?? finding.protection,
      unknown: earlier.unknown ?? finding.unknown,
      leftoverOf: earlier.leftoverOf ?? finding.leftoverOf,
      workloadIn: earlier.workloadIn ?? finding.workloadIn,
    };
    for (const id of finding.holdsStack ? [...held, this.context.subject.id] : held) entry.blocks.add(id);
    for (const id of finding.covers ?? []) entry.covers.add(id);
    this.merged.set(key, entry);
  }

  /** A failed look-up on which every step depends. */
  noteGap(error: unknown): void {
    this.add({ ...failedLookup(error), holdsStack: true }, []);
  }

  async examine(resource: Resource): Promise<void> {
    const identity = `${resource.type} ${resource.id} ${resource.stack?.id}`;
    if (this.examined.has(identity)) return;
    this.examined.add(identity);

    const standsIn = resource.type === CLUSTER_LEFTOVERS || resource.type === COMPANION;
    const searches = KINDS.flatMap(({ holders }) => (holders?.of(resource) ? [holders] : [])).map(async (holders) => {
      const findings = await holders.find(resource, this.context).catch((error: unknown) => [failedLookup(error)]);
      for (const finding of findings) {
        if (standsIn) this.add({ leftoverOf: resource.id, ...finding }, []);
        else this.add(finding, finding.leftoverOf ? [] : [resource.id]);
      }
      await Promise.all(findings.map((finding) => this.examineInTurn(finding)));
    });
    await Promise.all(searches);
  }

  /** What holds a blocker matters only if the blocker could otherwise be removed. */
  private async examineInTurn({ id, type, label, vpcId, step, tier, cluster }: Finding): Promise<void> {
    if (!type || !step || tier === 'manual' || cluster?.standing === 'live') return;
    const member = this.context.member({ type, id });
    if (member?.disposition === 'kept' || member?.disposition === 'pending') return;
    await this.examine(member?.resource ?? { id, type, label, vpcId });
  }

  /** What a deleted cluster left. While it exists there is nothing to look for. */
  async examineCluster(name: string): Promise<void> {
    const resource = { id: name, type: CLUSTER_LEFTOVERS, label: `cluster ${name}` };
    try {
      const { standing } = await this.context.clusters.tieTo(name);
      if (standing === 'gone' || standing === 'deleting') await this.examine(resource);
    } catch (error) {
      this.add({ ...failedLookup(error), leftoverOf: name }, []);
    }
  }

  /** The toDelete, with each gateway, NAT, route and endpoint marked with its VPC. */
  async withConnectivity(toDelete: Resource[]): Promise<Resource[]> {
    const marked = toDelete.map(async (resource) => {
      try {
        return CONNECTIVITY_TYPES.includes(resource.type)
          ? { ...resource, connects: await vpcOf(resource, this.context) }
          : resource;
      } catch (error) {
        this.noteGap(error);
        return resource;
      }
    });
    return Promise.all(marked);
  }

  /** Workloads that hold nothing, but that would be cut off. Call it last. */
  async findDependents(vpcId: string, connectivityIds: string[]): Promise<void> {
    const dependents = await interfacesIn(this.context.aws, vpcId)
      .then((enis) =>
        identifyAll(
          enis.filter((eni) => !isDetached(eni)),
          this.context,
          KINDS,
        ),
      )
      .catch((error: unknown) => [unseenWorkloads(error, vpcId)]);
    const known = new Set(this.merged.keys());
    for (const finding of dependents) {
      if (!finding.workloadIn || finding.tier === 'wait' || (known.has(keyOf(finding)) && finding.kind !== 'unknown'))
        continue;
      const evidence = [...finding.evidence, `It relies on the gateways, routes and endpoints of ${vpcId}.`];
      this.add({ ...finding, tier: 'manual', step: undefined, evidence }, connectivityIds);
    }
  }
}

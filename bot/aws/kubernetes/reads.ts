import type * as z from 'zod';
import type { Connection } from './connection.ts';
import { KubernetesError, unlessMissing } from './errors.ts';
import * as objects from './objects.ts';
import { FINALIZED_RESOURCES, FIXER_BINDING } from './rbac.ts';

export interface ResourceType {
  group: string;
  version: string;
  plural: string;
}

/** A KEDA or Flux object that is being deleted, and that finalizers still hold. */
export interface HeldObject {
  /** It installs into another cluster. */
  remote: boolean;
  type: ResourceType;
  kind: string;
  metadata: objects.Metadata;
  definition: objects.Metadata;
}

export const API_SERVICES = { group: 'apiregistration.k8s.io', version: 'v1', plural: 'apiservices' };
const DEFINITIONS = { group: 'apiextensions.k8s.io', version: 'v1', plural: 'customresourcedefinitions' };
const BINDINGS = { group: 'rbac.authorization.k8s.io', version: 'v1', plural: 'clusterrolebindings' };
const LEASES = { group: 'coordination.k8s.io', version: 'v1', plural: 'leases' };
const INGRESSES = { group: 'networking.k8s.io', version: 'v1', plural: 'ingresses' };
const GATEWAYS = { group: 'gateway.networking.k8s.io', version: 'v1', plural: 'gateways' };

const PAGE_SIZE = 500;
/** 50,000 objects of a kind. */
const MAX_PAGES = 100;

type Apis = Parameters<Parameters<Connection>[1]>[0];
type PageRequest = (apis: Apis, page: { limit: number; _continue?: string }) => Promise<unknown>;

function parsed<Result>(schema: z.ZodType<Result>, answer: unknown, plural: string): Result {
  const { data } = schema.safeParse(answer);
  if (data === undefined) throw new KubernetesError(`Its answer about ${plural} was not understood.`);
  return data;
}

function lazy<Result>(read: () => Promise<Result>): () => Promise<Result> {
  let result: Promise<Result> | undefined;
  return () => (result ??= read());
}

/** What one pass reads in a cluster. Each list is read at most once. */
export class ClusterReads {
  constructor(private readonly call: Connection) {}

  readonly namespaces = lazy(() =>
    this.pages('namespaces', objects.namespace, ({ core }, page) => core.listNamespace(page)),
  );

  readonly apiServices = lazy(() => this.list(API_SERVICES, objects.apiService));

  readonly leases = lazy(() => this.list(LEASES, objects.lease));

  /** Pods, and whatever makes pods, even if it has none now. */
  readonly workloads = lazy(async () => {
    const lists = await Promise.all([
      ...['deployments', 'statefulsets', 'daemonsets'].map((plural) =>
        this.list({ group: 'apps', version: 'v1', plural }, objects.workload),
      ),
      this.pages('pods', objects.pod, ({ core }, page) => core.listPodForAllNamespaces(page)),
    ]);
    return lists.flat();
  });

  /** The objects that can stand for a load balancer. */
  readonly balancers = lazy(async () => {
    const [services, ingresses, gateways = []] = await Promise.all([
      this.pages('services', objects.service, ({ core }, page) => core.listServiceForAllNamespaces(page)),
      this.list(INGRESSES, objects.anyObject),
      unlessMissing(this.list(GATEWAYS, objects.anyObject)),
    ]);
    return Object.entries({
      Service: services.filter(({ spec }) => spec.type === 'LoadBalancer'),
      Ingress: ingresses,
      Gateway: gateways,
    }).flatMap(([kind, items]) => items.map(({ metadata }) => ({ kind, ...metadata })));
  });

  readonly heldObjects = lazy(async () => {
    const lists = Object.entries(FINALIZED_RESOURCES).flatMap(([group, plurals]) =>
      plurals.map((plural) => this.heldOfType(group, plural)),
    );
    return (await Promise.all(lists)).flat();
  });

  readonly admitsFixer = lazy(async () => (await this.get(BINDINGS, FIXER_BINDING)) !== undefined);

  async hasService(service: { namespace: string; name: string }): Promise<boolean> {
    return (
      (await unlessMissing(this.call('get services', ({ core }) => core.readNamespacedService(service)))) !== undefined
    );
  }

  private async heldOfType(group: string, plural: string): Promise<HeldObject[]> {
    const answer = await this.get(DEFINITIONS, `${plural}.${group}`);
    if (answer === undefined) return [];
    const { metadata: definition, spec } = parsed(objects.definition, answer, DEFINITIONS.plural);
    // The stored version needs no conversion webhook, which may have gone with the controller.
    const served = spec.versions.filter(({ served }) => served);
    const version = (served.find(({ storage }) => storage) ?? served[0])?.name;
    if (!version) return [];
    const type = { group, version, plural };
    return (await this.list(type, objects.finalized))
      .filter(({ metadata }) => metadata.deletionTimestamp && metadata.finalizers.length > 0)
      .map((object) => ({ ...object, type, kind: spec.names.kind, definition }));
  }

  private get(type: ResourceType, name: string): Promise<unknown> {
    return unlessMissing(
      this.call(`get ${type.plural}`, ({ groups }) => groups.getClusterCustomObject({ ...type, name })),
    );
  }

  private list<Item>(type: ResourceType, item: z.ZodType<Item>): Promise<Item[]> {
    return this.pages(type.plural, item, ({ groups }, page) => groups.listClusterCustomObject({ ...type, ...page }));
  }

  private async pages<Item>(plural: string, item: z.ZodType<Item>, request: PageRequest): Promise<Item[]> {
    const items: Item[] = [];
    let _continue: string | undefined;
    for (let count = 0; count < MAX_PAGES; count++) {
      const answer = await this.call(`list ${plural}`, (apis) => request(apis, { limit: PAGE_SIZE, _continue }));
      const page = parsed(objects.pageOf(item), answer, plural);
      items.push(...page.items);
      _continue = page.metadata.continue || page.metadata._continue;
      if (!_continue) return items;
    }
    throw new KubernetesError(`It has more than ${MAX_PAGES * PAGE_SIZE} ${plural}, which is more than Unstuck reads.`);
  }
}

import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { listen, stop } from '../../stand-in/loopback.ts';
import { AccessEntries, ADMINS } from '../access.ts';
import { loopbackCertificate } from '../certificate.ts';
import { pluralOf } from '../objects.ts';
import { Store } from './store.ts';

const ROUTE = /^\/(?:api|apis\/([^/]+))\/[^/]+(?:\/namespaces\/[^/]+(?=\/))?\/([^/]+)(?:\/([^/]+))?$/;

const failure = (code: number) => [code, { kind: 'Status', apiVersion: 'v1', status: 'Failure', code }];
const valueAt = (object, path: string) =>
  path
    .split('/')
    .slice(1)
    .reduce((value, key) => value?.[key], object);

/** As much of the Kubernetes API as Unstuck calls. `npm run test:kubernetes` runs the same cases on a real one. */
export class Kubernetes extends Store {
  access = new AccessEntries();
  /** Each as `verb plural`, with the caller's groups. */
  requests: { action: string; groups?: string[] }[] = [];
  maxPageSize = Infinity;
  /** Takes requests and never answers. */
  silent = false;
  /** Answers in the server's place, if it returns `{status, headers, body}` for a request's method and URL. */
  proxy?: (request) => object | undefined;
  endpoint: string;
  ca: string;
  #server;

  async start() {
    const { key, cert, ca } = await loopbackCertificate();
    this.#server = createServer({ key, cert }, async (request, response) => {
      const page = this.proxy?.(request);
      if (page) return void response.writeHead(page.status, page.headers).end(page.body);
      const [code, body] = this.#answer(request, JSON.parse((await text(request)) || '{}'));
      if (!this.silent) response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    });
    return Object.assign(this, { ca, endpoint: (await listen(this.#server)).replace('http:', 'https:') });
  }

  close = () => stop(this.#server);

  clear() {
    super.clear();
    Object.assign(this, { requests: [], maxPageSize: Infinity, silent: false, proxy: undefined });
  }

  #allows(groups: string[], verb: string, apiGroup: string, plural: string) {
    const roles = this.all('ClusterRoleBinding')
      .filter(({ subjects }) => subjects.some(({ name }) => groups.includes(name)))
      .map(({ roleRef }) => roleRef.name);
    const rules = this.all('ClusterRole').flatMap(({ metadata, rules }) =>
      roles.includes(metadata.name) ? rules : [],
    );
    const fits = ({ verbs, apiGroups, resources }) =>
      verbs.includes(verb) && apiGroups.includes(apiGroup) && resources.includes(plural);
    return groups.includes(ADMINS) || rules.some(fits);
  }

  #answer({ url, method, headers }, body) {
    const { pathname, searchParams } = new URL(url, this.endpoint);
    const [, apiGroup = '', plural, name] = ROUTE.exec(pathname);
    const verb = name ? method.toLowerCase() : 'list';
    const groups = this.access.groupsOf(headers.authorization?.replace('Bearer ', ''));
    this.requests.push({ action: `${verb} ${plural}`, groups });
    if (!groups) return failure(401);
    if (!this.#allows(groups, verb, apiGroup, plural)) return failure(403);
    if (verb === 'list') return this.#list(plural, searchParams);

    const object = this.find(pathname);
    if (!object) return failure(404);
    if (verb === 'patch') return this.#patch(object, body);
    if (verb === 'delete') {
      if (Object.entries(body.preconditions ?? {}).some(([key, value]) => object.metadata[key] !== value))
        return failure(409);
      this.remove(object);
    }
    return [200, object];
  }

  #list(plural: string, query: URLSearchParams) {
    const all = this.all().filter(({ kind }) => pluralOf(kind) === plural);
    const start = Number(query.get('continue'));
    const end = start + Math.min(Number(query.get('limit') ?? Infinity), this.maxPageSize);
    const metadata = { continue: end < all.length ? String(end) : undefined };
    return [200, { kind: 'List', apiVersion: 'v1', metadata, items: all.slice(start, end) }];
  }

  #patch(object, operations) {
    const draft = structuredClone(object);
    for (const { op, path, value } of operations) {
      if (op === 'test' && valueAt(draft, path) === value) continue;
      const index = /^\/metadata\/finalizers\/(\d+)$/.exec(path)?.[1];
      if (op !== 'remove' || index === undefined) return failure(422);
      draft.metadata.finalizers.splice(Number(index), 1);
    }
    this.amend(object, draft.metadata);
    return [200, object];
  }
}

import type { Cluster } from '@aws-sdk/client-eks';
import type * as Kubernetes from '@kubernetes/client-node';
import type { Actor } from '../../core/diagnosis.ts';
import { SECOND } from '../../core/time.ts';
import type { Aws } from '../aws.ts';
import { checkAnswer } from './answers.ts';
import { KubernetesError } from './errors.ts';
import { botLogin, type Login, userLogin } from './login.ts';

/** A fenced endpoint drops packets, and must not use up the pass. */
const ANSWER_WITHIN = 8 * SECOND;

interface Apis {
  core: Kubernetes.CoreV1Api;
  /** Serves every API group but the core one, not only custom resources. */
  groups: Kubernetes.CustomObjectsApi;
}

/** Makes one request. `action` finishes the sentence "Unstuck may not …". */
export type Connection = <Result>(action: string, request: (apis: Apis) => Promise<Result>) => Promise<Result>;

function explain(error: unknown, action: string, login: Login, cluster: Cluster): KubernetesError {
  if (error instanceof KubernetesError) return error;
  const { code, name } = error as { code?: unknown; name?: unknown };
  if (code === 401) return new KubernetesError(login.ifRefused, code);
  if (code === 403) return new KubernetesError(`The Kubernetes permission to ${action} is missing.`, code);
  if (typeof code === 'number') return new KubernetesError(`Kubernetes refused to ${action} (status ${code}).`, code);
  if (name === 'AbortError') {
    const fenced = cluster.resourcesVpcConfig?.publicAccessCidrs?.includes('0.0.0.0/0') === false;
    const hint = fenced ? ' It admits only some addresses.' : '';
    return new KubernetesError(`Its endpoint did not answer within ${ANSWER_WITHIN / SECOND} seconds.${hint}`);
  }
  if (name === 'FetchError') return new KubernetesError(`The connection to its endpoint failed (${String(code)}).`);
  return new KubernetesError(
    login.user.exec ? 'The credential command in your kubeconfig failed.' : `The request to ${action} failed.`,
  );
}

/** Speaks to this cluster's endpoint and no other. The client is large, so it is loaded only here. */
export async function connect(aws: Aws, cluster: Cluster, actor: Actor['type']): Promise<Connection> {
  const login = await (actor === 'bot' ? botLogin : userLogin)(aws, cluster);
  const client = await import('@kubernetes/client-node');
  const kubeconfig = new client.KubeConfig();
  kubeconfig.loadFromClusterAndUser(login.cluster, login.user);
  const guard: Kubernetes.Middleware = {
    pre: (request) => {
      request.setSignal(AbortSignal.timeout(ANSWER_WITHIN));
      return Promise.resolve(request);
    },
    post: checkAnswer,
  };
  const configuration = client.createConfiguration({
    baseServer: new client.ServerConfiguration(login.cluster.server, {}),
    authMethods: { default: kubeconfig },
    promiseMiddleware: [guard],
  });
  const apis = { core: new client.CoreV1Api(configuration), groups: new client.CustomObjectsApi(configuration) };
  return (action, request) =>
    request(apis).catch((error: unknown) => {
      throw explain(error, action, login, cluster);
    });
}

import type { ResponseContext } from '@kubernetes/client-node';
import * as z from 'zod';
import { KubernetesError } from './errors.ts';

const apiObject = z.object({ kind: z.string(), apiVersion: z.string() });

function isApiObject(text: string): boolean {
  try {
    return apiObject.safeParse(JSON.parse(text)).success;
  } catch {
    return false;
  }
}

/** Lets only the API server's own answers through. A proxy's page must not mean "no such object", or "done". */
export async function checkAnswer(response: ResponseContext): Promise<ResponseContext> {
  const { httpStatusCode: status, headers } = response;
  const text = await response.body.text();
  // For an API group that is not installed, the server's 404 is plain text. It still has the server's audit id.
  if (!isApiObject(text) && !(status >= 400 && headers['audit-id'])) {
    throw new KubernetesError(
      `The answer (status ${status}) was incomplete or not from Kubernetes. A proxy may be in the way.`,
    );
  }
  response.body = { text: () => Promise.resolve(text), binary: () => Promise.resolve(Buffer.from(text)) };
  return response;
}

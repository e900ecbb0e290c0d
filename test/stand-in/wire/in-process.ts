// Requests and answers as they would be on the wire, without the cost of a socket.
import { EventEmitter } from 'node:events';
import type { Server } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { HttpResponse } from '@smithy/core/protocols';
import pTimeout from 'p-timeout';
import { TimedOut } from '../faults.ts';
import type { WireRequest, WireResponse } from '../service.ts';

const failure = (message: string, details: object) => Object.assign(new Error(message), details);

/** What the SDK's own handler throws when no answer comes. */
const noAnswer = (cause: unknown) =>
  cause instanceof TimedOut
    ? failure('The request socket timed out.', { name: 'TimeoutError' })
    : failure('socket hang up', { name: 'TimeoutError', code: 'ECONNRESET' });

/** A `requestHandler` for SDK clients, which still serialise, retry and parse. */
export function inProcessHandler(serve: (request: WireRequest) => Promise<WireResponse>) {
  async function exchange({ method, path, query, headers, body }) {
    // As with a socket, timers and other callers get their turn.
    await nextTurn();
    const pairs = Object.entries(query).flatMap(([key, values]) => [values].flat().map((value) => [key, value ?? '']));
    const answer = await serve({
      method,
      path,
      query: new URLSearchParams(pairs),
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
      body: Buffer.concat([typeof body === 'string' ? Buffer.from(body) : (body ?? Buffer.of())]),
    }).catch((error) => Promise.reject(noAnswer(error)));
    const hasBody = method !== 'HEAD' && answer.status !== 204;
    const response = new HttpResponse({
      statusCode: answer.status,
      headers: Object.fromEntries(Object.entries(answer.headers).map(([name, value]) => [name.toLowerCase(), value])),
      body: Buffer.from((hasBody && answer.body) || ''),
    });
    return { response };
  }
  return {
    handle: (request, { abortSignal } = {}) =>
      pTimeout(exchange(request), { milliseconds: Infinity, signal: abortSignal }),
  };
}

/** Posts to a server that is not listening. It has as much of a request and a response as dynalite uses. */
export function askServer(server: Server, { headers, body }): Promise<WireResponse> {
  return new Promise((resolve) => {
    const request = Object.assign(new EventEmitter(), { method: 'POST', url: '/', headers });
    const response = {
      setHeader() {},
      end: (text) =>
        resolve({ status: response.statusCode, headers: { 'content-type': headers['content-type'] }, body: text }),
    };
    server.emit('request', request, response);
    request.emit('data', body);
    request.emit('end');
  });
}

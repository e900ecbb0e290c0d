// The ways in which a call can fail. Each makes something for a hook to throw.
import type { Call } from './aws.ts';
import { accessDenied } from './iam/authorise.ts';
import { AwsError, type WireResponse } from './service.ts';

const THROTTLES = { ec2: ['RequestLimitExceeded', 503], s3: ['SlowDown', 503], lambda: ['TooManyRequestsException'] };

/** Every garbled body that has room for it holds this word, which no message may repeat. */
export const PROXY_TEXT = 'ProxySecret';

const answer = (status: number, type: string, body: string, headers = {}) => ({
  status,
  headers: { 'content-type': type, ...headers },
  body,
});
const page = (status: number, headers?: object) =>
  answer(status, 'text/html', `<html><body><p>${PROXY_TEXT}</p></body></html>`, headers);

const FORMS = {
  html: () => page(200),
  empty: () => ({ status: 200, headers: {}, body: '' }),
  'other XML': () => answer(200, 'text/xml', `<?xml version="1.0"?><Notice>${PROXY_TEXT}</Notice>`),
  'cut-short XML': ({ operation }) => answer(200, 'text/xml', `<${operation}Response><${PROXY_TEXT}>`),
  'cut-short JSON': () => answer(200, 'application/json', `{"items":["${PROXY_TEXT}`),
  'empty JSON': () => answer(200, 'application/json', '{}'),
  'other JSON': () => answer(200, 'application/json', `{"status":"ok","message":"${PROXY_TEXT}"}`),
  redirect: () => page(302, { location: '/sign-in' }),
  '404 page': () => page(404),
  '404 JSON': () => answer(404, 'application/json', `{"code":"NotFound","message":"${PROXY_TEXT}"}`),
  'empty 404': () => ({ status: 404, headers: {}, body: '' }),
};

export const GARBLED_FORMS = Object.keys(FORMS);

/** An answer from something between the caller and AWS. */
export class Garbled extends Error {
  answer: WireResponse;

  constructor(answer: WireResponse) {
    super('The answer was garbled.');
    this.answer = answer;
  }
}

export class TimedOut extends Error {}

export const serverError = () => new AwsError('InternalFailure', 'An internal error has occurred.', 500);

export const denied = ({ sdk, action, caller }: Call) => accessDenied(sdk, { caller, action, resource: '*' });

export function throttled({ sdk }: Call) {
  const [code, status] = THROTTLES[sdk] ?? ['ThrottlingException'];
  return new AwsError(code, 'Rate exceeded', status);
}

export const timedOut = () => new TimedOut();

export const garbled = (call: Call, form = 'html') => new Garbled(FORMS[form](call));

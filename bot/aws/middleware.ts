// What every AWS call passes through.
import { collectBody } from '@smithy/core/protocols';
import type {
  DeserializeMiddleware,
  HttpRequest,
  HttpResponse,
  InitializeMiddleware,
  MiddlewareStack,
  SerdeFunctions,
  StaticOperationSchema,
} from '@smithy/types';
import { isServiceAnswer } from './answers.ts';
import { actionOf, noteFailedCall, UnexpectedAnswerError } from './errors.ts';

interface Client {
  config: SerdeFunctions & { protocol: { getShapeId(): string } };
  middlewareStack: MiddlewareStack<object, object>;
}

/** A service's error has a `$fault`. The parser's has none, and quotes the body. */
function withoutBody(error: unknown): unknown {
  const { $response, $fault } = Object(error) as { $response?: HttpResponse; $fault?: string };
  return $response && !$fault ? new UnexpectedAnswerError($response.statusCode) : error;
}

const nameFailedCalls: InitializeMiddleware<object, object> = (next, context) => (args) =>
  next(args).catch((thrown: unknown) => {
    const error = withoutBody(thrown);
    noteFailedCall(error, actionOf(context.clientName, context.commandName));
    throw error;
  });

const checkAnswers =
  ({ config }: Client): DeserializeMiddleware<object, object> =>
  (next, context) =>
  async (args) => {
    const result = await next(args);
    const response = result.response as HttpResponse;
    const bytes = await collectBody(response.body, config);
    response.body = bytes;
    const [, namespace, name, , , output] = context.__smithy_context?.operationSchema as StaticOperationSchema;
    const { method } = args.request as HttpRequest;
    const answer = { status: response.statusCode, headers: response.headers, body: bytes.transformToString() };
    const operation = { namespace, name, protocol: config.protocol.getShapeId(), method, output };
    if (isServiceAnswer(answer, operation)) return result;
    throw new UnexpectedAnswerError(response.statusCode);
  };

export function addMiddleware(sdkClient: object): void {
  const client = sdkClient as Client;
  client.middlewareStack.add(nameFailedCalls, { step: 'initialize', name: 'nameFailedCalls' });
  // The lowest priority of the last step sees the answer before the SDK parses it.
  client.middlewareStack.add(checkAnswers(client), { step: 'deserialize', priority: 'low', name: 'checkAnswers' });
}

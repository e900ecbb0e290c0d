// The SDK reads almost any answer with status 200 as an empty result, and any with status 404 as NotFound. So a
// proxy's page would mean that a resource has gone, or that a step is done.
import { NormalizedSchema } from '@smithy/core/schema';
import type { SchemaRef } from '@smithy/types';

export interface Answer {
  status: number;
  /** With names in lower case. */
  headers: Record<string, string | undefined>;
  body: string;
}

export interface Operation {
  namespace: string;
  name: string;
  /** Such as `aws.protocols#restXml`. */
  protocol: string;
  method: string;
  output: SchemaRef;
}

type Member = [name: string, schema: NormalizedSchema];

interface ProtocolCheck {
  isResult(answer: Answer, operation: Operation): boolean;
  isError(answer: Answer): boolean;
}

/** Other servers use these keys too, so they prove nothing. */
const COMMON_KEYS = /^(message|status|code|error)$/i;

/** A root that emulators use in place of the model's, for the same content. */
const OTHER_ROOTS: Record<string, string> = { ListDirectoryBuckets: 'ListAllMyBucketsResult' };

const hasAwsHeader = ({ headers }: Answer): boolean =>
  Boolean(headers['x-amzn-requestid'] ?? headers['x-amz-request-id']) ||
  Boolean(headers['content-type']?.startsWith('application/x-amz-json'));

/** Whether an answer that says nothing is still the service's. Proxies say 200, and set none of AWS's headers. */
const isAcknowledgement = (answer: Answer): boolean => answer.status === 204 || hasAwsHeader(answer);

function bodyMembers(schema: NormalizedSchema): Member[] {
  return [...schema.structIterator()].filter(([, member]) => {
    const { httpHeader, httpPrefixHeaders, httpResponseCode } = member.getMergedTraits();
    return !httpHeader && httpPrefixHeaders === undefined && !httpResponseCode;
  });
}

/** The shape of the whole body: the output, or the one member that is its payload. */
function bodyShape({ output }: Operation): NormalizedSchema {
  const schema = NormalizedSchema.of(output);
  return bodyMembers(schema).find(([, member]) => member.getMergedTraits().httpPayload)?.[1] ?? schema;
}

const isText = (shape: NormalizedSchema): boolean => shape.isStringSchema() || shape.isBlobSchema();

/** The root element's name, if the document is whole. */
function xmlRoot(body: string): string | undefined {
  const [opening, root] = /^\s*(?:<\?xml[^>]*>\s*)?<([\w:]+)[^>]*>/.exec(body) ?? [];
  if (!opening) return undefined;
  const whole = body.trimEnd();
  return (opening.endsWith('/>') ? whole === opening : whole.endsWith(`</${root}>`)) ? root : undefined;
}

function jsonObject(body: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(body);
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? { ...value } : undefined;
  } catch {
    return undefined;
  }
}

const xmlErrorIn =
  (...roots: string[]) =>
  ({ body }: Answer): boolean =>
    roots.includes(xmlRoot(body) ?? '') && /<Error[\s>].*<Code>[^<]/s.test(body);

const ec2Query: ProtocolCheck = {
  isResult: ({ body }, { name }) => xmlRoot(body) === `${name}Response`,
  isError: xmlErrorIn('Response', 'ErrorResponse'),
};

const awsQuery: ProtocolCheck = {
  ...ec2Query,
  isResult: (answer, operation) =>
    ec2Query.isResult(answer, operation) &&
    (answer.body.includes(`<${operation.name}Result`) || bodyMembers(bodyShape(operation)).length === 0),
};

const restXml: ProtocolCheck = {
  isResult(answer, operation) {
    const shape = bodyShape(operation);
    // The only text that these services return is a policy.
    if (isText(shape)) return jsonObject(answer.body)?.Statement !== undefined;
    // S3 can report an error under status 200. The SDK knows that by the body's last tag, and retries.
    if (answer.body.endsWith('</Error>')) return operation.namespace === 'com.amazonaws.s3' && restXml.isError(answer);
    if (answer.body.trim() === '') return bodyMembers(shape).length === 0 && isAcknowledgement(answer);
    const target = NormalizedSchema.of(shape.getSchema());
    const roots = [shape.getMergedTraits().xmlName ?? target.getName(), OTHER_ROOTS[operation.name]];
    return roots.includes(xmlRoot(answer.body) ?? '');
  },
  isError: xmlErrorIn('Error', 'ErrorResponse'),
};

/** Services leave out what is empty, so `{}` is a real answer to some operations. */
function mayBeEmpty(answer: Answer, { name }: Operation, shape: NormalizedSchema): boolean {
  const members = bodyMembers(shape).map(([, member]) => member);
  if (members.length === 0) return isAcknowledgement(answer);
  const describesOne = /^(Describe|Get(?!Item$))/.test(name) && members.some((member) => member.isStructSchema());
  if (describesOne) return false;
  const onlyTags = /^(List|Get)\w*Tags/.test(name) && members.some((member) => member.isMapSchema());
  return onlyTags || isAcknowledgement(answer);
}

const json: ProtocolCheck = {
  isResult(answer, operation) {
    const shape = bodyShape(operation);
    if (isText(shape)) return hasAwsHeader(answer);
    const members = bodyMembers(shape);
    if (answer.body.trim() === '') return members.length === 0 && isAcknowledgement(answer);
    const object = jsonObject(answer.body);
    if (!object) return false;
    if (Object.keys(object).length === 0) return mayBeEmpty(answer, operation, shape);
    return members
      .flatMap(([name, member]) => [name, member.getMergedTraits().jsonName ?? name])
      .some((key) => Object.hasOwn(object, key) && (!COMMON_KEYS.test(key) || hasAwsHeader(answer)));
  },
  isError: ({ headers, body }) => Boolean(headers['x-amzn-errortype'] ?? jsonObject(body)?.__type),
};

const namesItsProtocol = ({ headers }: Answer): boolean => headers['smithy-protocol'] !== undefined;

const CHECKS: Record<string, ProtocolCheck> = {
  'aws.protocols#ec2Query': ec2Query,
  'aws.protocols#awsQuery': awsQuery,
  'aws.protocols#restXml': restXml,
  'aws.protocols#restJson1': json,
  'aws.protocols#awsJson1_0': json,
  'aws.protocols#awsJson1_1': json,
  'smithy.protocols#rpcv2Cbor': { isResult: namesItsProtocol, isError: namesItsProtocol },
};

/** Whether this is the service's own result or error for the operation. */
export function isServiceAnswer(answer: Answer, operation: Operation): boolean {
  if (operation.method === 'HEAD') return hasAwsHeader(answer);
  const check = CHECKS[operation.protocol];
  if (!check) return false;
  return answer.status < 300 ? check.isResult(answer, operation) : check.isError(answer);
}

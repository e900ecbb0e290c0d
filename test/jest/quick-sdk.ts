// Spares the SDK work that no stand-in looks at. The built command line and the bundled handlers still do all of it.
import { StandardRetryStrategy } from '@smithy/core/retry';
import { SignatureV4 } from '@smithy/signature-v4';

// The SDK still decides what to retry, and how often. It only does not wait in between.
const backoff = Object.getPrototypeOf(new StandardRetryStrategy(1).retryBackoffStrategy);
backoff.computeNextBackoffDelay = () => 0;

// A request still says who made it, for which region and service. Nothing checks its signature.
SignatureV4.prototype.signRequest = async function (request, { signingRegion, signingService } = {}) {
  const { accessKeyId } = await this.credentialProvider();
  const scope = [accessKeyId, 20260101, signingRegion ?? (await this.regionProvider()), signingService ?? this.service];
  request.headers['x-amz-date'] = '20260101T000000Z';
  request.headers.authorization = `AWS4-HMAC-SHA256 Credential=${scope.join('/')}/aws4_request, SignedHeaders=host, Signature=0`;
  return request;
};

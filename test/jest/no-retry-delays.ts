// The SDK still decides what to retry, and how often. It only does not wait in between.
import { StandardRetryStrategy } from '@smithy/core/retry';

const backoff = Object.getPrototypeOf(new StandardRetryStrategy(1).retryBackoffStrategy);
backoff.computeNextBackoffDelay = () => 0;

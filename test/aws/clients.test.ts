import { createServer } from 'node:http';
import { Kinesis } from '@aws-sdk/client-kinesis';
import { expect, test } from '@jest/globals';
import { Aws } from '../../bot/aws/aws.ts';
import { listen, stop } from '../stand-in/loopback.ts';

test('a client that prefers HTTP/2 speaks HTTP/1.1 like the rest', async () => {
  const server = createServer((_, response) => response.end('{"StreamNames":["orders"]}'));
  const aws = new Aws({ region: 'eu-west-1', endpoint: await listen(server), maxAttempts: 1 });
  try {
    expect((await aws.client(Kinesis).listStreams({})).StreamNames).toEqual(['orders']);
  } finally {
    aws.close();
    await stop(server);
  }
});

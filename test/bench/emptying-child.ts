import { Aws } from '../../bot/aws/aws.ts';
import { empty } from '../../bot/blockers/contents/item-source.ts';
import { versionsIn } from '../../bot/blockers/contents/s3.ts';

const credentials = { accessKeyId: 'benchmark', secretAccessKey: 'benchmark' };
const aws = new Aws({ region: 'eu-west-1', endpoint: process.argv[2], credentials });
let heap = 0;
function progress() {
  globalThis.gc();
  heap = Math.max(heap, process.memoryUsage().heapUsed);
}

const start = performance.now();
const bucket = { Bucket: 'generated', ExpectedBucketOwner: '111122223333' };
await empty(aws, [versionsIn(bucket)], { outOfTime: () => false, progress, skips: [] });
aws.close();
console.log(
  JSON.stringify({
    seconds: Math.round((performance.now() - start) / 100) / 10,
    peakMegabytes: Math.round(process.resourceUsage().maxRSS / 1024),
    heapMegabytes: Math.round(heap / 2 ** 20),
  }),
);

// npm run prove:reads -- [ACCOUNTS] [SEED]
import '../offline.ts';
import { checkFailedReads } from './failed-reads.ts';

const [accounts = 300, seed = 2] = process.argv.slice(2).map(Number);
const { reads, stillActing } = await checkFailedReads({ accounts, seed });
console.log(
  `Seed ${seed}: none of ${reads} failed reads in ${accounts} accounts allowed a refused change. After ${stillActing}, other steps went on.`,
);

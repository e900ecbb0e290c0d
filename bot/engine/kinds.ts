import { KINDS } from '../blockers/index.ts';
import type { Kind } from '../blockers/kind.ts';
import { CYCLE } from './chosen/cycle.ts';
import { HANG } from './reports/hangs.ts';
import { STACK_STATUS } from './reports/stack-status.ts';
import { FIRST_DELETE_KIND, RETRY_KIND } from './retry/index.ts';
import { OBJECTION_KINDS } from './verify/objections.ts';

/** Every kind that a diagnosis can list, the engine's own among them. Causes come before their side effects. */
export const ALL_KINDS: Kind[] = [
  ...OBJECTION_KINDS,
  ...KINDS,
  HANG,
  STACK_STATUS,
  RETRY_KIND,
  FIRST_DELETE_KIND,
  CYCLE,
];

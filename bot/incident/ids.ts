import { createHash } from 'node:crypto';
import type { Target } from '../core/target.ts';

/** 80 bits: short enough for a button, and too long to collide. */
export const hashOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 20);

/** The deletes in a VPC have another incident than a question about the VPC itself. */
export const incidentIdOf = ({ type, account, region, id }: Required<Target>): string =>
  hashOf([account, region, id, ...(type === 'vpc-deletes' ? [type] : [])]);

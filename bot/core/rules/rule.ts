import { type Blocker, type Tier, TIERS } from '../blocker.ts';
import type { Situation } from '../diagnosis.ts';
import type { Graph } from '../graph.ts';

/** The least strict tier that a rule allows, and why. */
export interface Limit {
  tier: Tier;
  why: string;
}

export type Judge = (blocker: Blocker) => Limit | undefined;

/** A rule looks at the whole picture once, and then judges each blocker. */
export type Rule = (situation: Situation, blockers: Blocker[], graph: Graph) => Judge;

export const manual = (why: string): Limit => ({ tier: 'manual', why });
export const wait = (why: string): Limit => ({ tier: 'wait', why });
export const needsApproval = (why: string): Limit => ({ tier: 'approval', why });

export const strictestOf = (limits: (Limit | undefined)[]): Limit | undefined =>
  limits.filter((limit) => limit !== undefined).sort((a, b) => TIERS.indexOf(b.tier) - TIERS.indexOf(a.tier))[0];

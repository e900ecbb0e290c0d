import type { Blocker } from '../../core/blocker.ts';
import type { Diagnosis } from '../../core/diagnosis.ts';
import { heldIn } from '../../core/held.ts';
import { capitalised, listOf } from '../../core/words.ts';
import { text } from '../mrkdwn.ts';

/** Gives each blocker its heading, such as "2 subnets and the internet gateway are held by". */
export function headingsIn(diagnosis: Diagnosis): (blocker: Blocker) => string {
  const heldBy = heldIn(diagnosis, 1);
  return (blocker) => {
    if (blocker.step?.retry) return '*Last of all*';
    if (blocker.kind === 'export-in-use') return '*Its exports* are in use by';
    const { names, predicate } = heldBy(blocker);
    if (diagnosis.subject.phase === 'deleted' || (names.length === 0 && blocker.leftoverOf)) return '*Left behind*';
    if (names.length === 0 && blocker.hypothetical) return '*The delete would stop at*';
    if (names.length === 0) return diagnosis.subject.type === 'stack' ? '*CloudFormation is stuck on*' : '*In the way*';
    return `*${text(capitalised(listOf(names, 3)), 250)}* ${predicate}`;
  };
}

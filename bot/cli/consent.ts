import { type Actionable, isActionable } from '../core/blocker.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { consequencesOf, warningsOf } from '../core/offer.ts';
import { type Approval, approvalFor, approve, offerOf, offersIn } from '../core/rules/approval.ts';
import { count } from '../core/words.ts';
import { UsageError } from './session.ts';
import { plain, type Terminal } from './terminal.ts';

export interface ConsentFlags {
  auto?: boolean;
  yes?: boolean;
  destroyData?: boolean;
}

/** The approvals to act under, given a fresh diagnosis and those left over. Nothing means: do not act at all. */
export type Consent = (diagnosis: Diagnosis, standing: Approval[]) => Promise<Approval[] | undefined>;

const APPROVER = 'the command line';

function asking(ask: (question: string) => Promise<string>, terminal: Terminal): Consent {
  const declined = new Set<string>();
  let begun = false;

  const confirm = async (
    diagnosis: Diagnosis,
    steps: Actionable[],
    question: string,
    expected: RegExp,
  ): Promise<boolean> => {
    const lines = [
      ...steps.flatMap((blocker) => [
        `  ${blocker.step.summary}${blocker.step.destroys ? `, destroying ${blocker.step.destroys}` : ''}`,
        ...warningsOf(blocker).map((warning) => `    ${warning}`),
      ]),
      ...consequencesOf(diagnosis, steps),
    ];
    terminal.note(['', 'Plan:', ...lines.map(plain)].join('\n'));
    const agreed = expected.test((await ask(question)).trim());
    if (!agreed) steps.forEach(({ key }) => declined.add(key));
    return agreed;
  };

  return async (diagnosis, standing) => {
    const { blockers } = diagnosis;
    const isNew = (step: Actionable): boolean =>
      !declined.has(step.key) && !approvalFor(step, standing, terminal.now());
    const offers = offersIn(blockers);
    const ordinary = begun
      ? offers.ordinary.filter(isNew)
      : blockers.filter(isActionable).filter(({ step }) => !step.destroys);
    const destructive = offers.destructive.filter(isNew);
    const agreed: Actionable[] = [];
    if (ordinary.length > 0) {
      if (!(await confirm(diagnosis, ordinary, `Take ${count(ordinary.length, 'step')}? [y/N] `, /^y(es)?$/i)))
        return undefined;
      agreed.push(...ordinary);
      begun = true;
    }
    if (
      destructive.length > 0 &&
      (await confirm(diagnosis, destructive, 'This cannot be undone. Type "destroy" to go on: ', /^destroy$/i))
    ) {
      agreed.push(...destructive);
    }
    return agreed.length > 0 ? [...standing, approve(offerOf(agreed), APPROVER, terminal.now())] : standing;
  };
}

export function consentFrom({ auto, yes, destroyData }: ConsentFlags, terminal: Terminal): Consent {
  if (destroyData && !yes) throw new UsageError('--destroy-data needs --yes.');
  if (auto) return () => Promise.resolve([]);
  if (yes) {
    return ({ blockers }, standing) => {
      const { ordinary, destructive } = offersIn(blockers);
      const now = terminal.now();
      // A step that spans several passes keeps the approval under which it began.
      const steps = (destroyData ? [...ordinary, ...destructive] : ordinary).filter(
        (step) => !approvalFor(step, standing, now),
      );
      return Promise.resolve(steps.length > 0 ? [...standing, approve(offerOf(steps), APPROVER, now)] : standing);
    };
  }
  if (!terminal.ask) throw new UsageError('There is no terminal to ask on. Pass --auto or --yes.');
  return asking(terminal.ask, terminal);
}

import { type Actionable, isActionable } from '../core/blocker.ts';
import type { Diagnosis } from '../core/diagnosis.ts';
import { consequencesOf, warningsOf } from '../core/offer.ts';
import { type Approval, approvalFor, approve, offerOf, offersIn } from '../core/rules/approval.ts';
import { type Questions, questionsOn } from './questions.ts';
import { indented, type Line, line } from './report/layout.ts';
import { UsageError } from './session.ts';
import type { Terminal } from './terminal.ts';

export interface ConsentFlags {
  auto?: boolean;
  yes?: boolean;
  destroyData?: boolean;
}

/** For one target. */
export interface Consent {
  /** The approvals to act under, given a fresh diagnosis and those left over. Nothing means: do not act at all. */
  obtain(diagnosis: Diagnosis, standing: Approval[]): Promise<Approval[] | undefined>;
  /** The keys of steps that a person has refused, whatever their tier. */
  declined: Set<string>;
  asks: boolean;
}

export const approvalOf = (steps: Actionable[], now: number): Approval =>
  approve(offerOf(steps), 'the command line', now);

export const stepLines = (blocker: Actionable, prefix = ''): Line[] => [
  line(`${prefix}${blocker.step.summary}${blocker.step.destroys ? `, destroying ${blocker.step.destroys}` : ''}`),
  ...indented(warningsOf(blocker).map((warning) => line(warning))),
];

const planLines = (name: string, diagnosis: Diagnosis, steps: Actionable[]): Line[] => [
  line(`Plan for ${name}`),
  ...indented([
    ...steps.flatMap((step, index) => stepLines(step, steps.length > 1 ? `${index + 1}. ` : '')),
    ...consequencesOf(diagnosis, steps).map((sentence) => line(sentence)),
  ]),
];

interface AskedTarget {
  name: string;
  region: string;
  hasBegun: boolean;
}

/** Until somebody has agreed to begin, they are asked about every step. After that, only about what needs approval. */
function asking(
  questions: Questions,
  terminal: Terminal,
  declined: Set<string>,
  { name, hasBegun }: AskedTarget,
): Consent {
  let begun = hasBegun;

  async function obtain(diagnosis: Diagnosis, standing: Approval[]): Promise<Approval[] | undefined> {
    const { blockers } = diagnosis;
    const isNew = (step: Actionable): boolean =>
      !declined.has(step.key) && !approvalFor(step, standing, terminal.now());
    const offers = offersIn(blockers);
    const ordinary = begun
      ? offers.ordinary.filter(isNew)
      : blockers.filter(isActionable).filter(({ key, step }) => !step.destroys && !declined.has(key));
    const destructive = offers.destructive.filter(isNew);
    const agreed = ordinary.length > 0 ? await questions.choose(planLines(name, diagnosis, ordinary), ordinary) : [];
    if (ordinary.length > 0 && agreed.length === 0) {
      ordinary.forEach(({ key }) => declined.add(key));
      return undefined;
    }
    begun ||= agreed.length > 0;
    if (destructive.length > 0)
      agreed.push(...(await questions.chooseToDestroy(planLines(name, diagnosis, destructive), destructive)));
    for (const step of [...ordinary, ...destructive]) if (!agreed.includes(step)) declined.add(step.key);
    return agreed.length > 0 ? [...standing, approvalOf(agreed, terminal.now())] : standing;
  }
  return { obtain: (diagnosis, standing) => questions.alone(() => obtain(diagnosis, standing)), declined, asks: true };
}

function byFlags({ auto, destroyData }: ConsentFlags, terminal: Terminal): Consent {
  const obtain: Consent['obtain'] = ({ blockers }, standing) => {
    const { ordinary, destructive } = offersIn(auto ? [] : blockers);
    const now = terminal.now();
    // A step that spans several passes keeps the approval under which it began.
    const steps = (destroyData ? [...ordinary, ...destructive] : ordinary).filter(
      (step) => !approvalFor(step, standing, now),
    );
    return Promise.resolve(steps.length > 0 ? [...standing, approvalOf(steps, now)] : standing);
  };
  return { obtain, declined: new Set(), asks: false };
}

export interface Consents {
  /** Absent where the flags answer. */
  questions?: Questions;
  /** Whether the flags approve this step, though it has not been shown. */
  approveUnseen(blocker: Actionable): boolean;
  forTarget(target: AskedTarget): Consent;
}

/** `flagsThatAnswer` is for the message where there is nobody to ask. */
export function consentsFrom(flags: ConsentFlags, terminal: Terminal, flagsThatAnswer: string): Consents {
  if (flags.destroyData && !flags.yes) throw new UsageError('--destroy-data needs --yes.');
  if (flags.auto ?? flags.yes)
    return {
      approveUnseen: ({ step }) => Boolean(step.destroys ? flags.destroyData : flags.yes),
      forTarget: () => byFlags(flags, terminal),
    };
  if (!terminal.ask) throw new UsageError(`There is no terminal to ask on. Pass ${flagsThatAnswer}.`);
  const questions = questionsOn(terminal, terminal.ask);
  // A step can be in the way of several targets, and one refusal holds for them all. A name is unique only in its region.
  const declinedIn = new Map<string, Set<string>>();
  function forTarget(target: AskedTarget): Consent {
    const declined = declinedIn.get(target.region) ?? new Set();
    declinedIn.set(target.region, declined);
    return asking(questions, terminal, declined, target);
  }
  return { questions, approveUnseen: () => false, forTarget };
}

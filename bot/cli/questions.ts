// Asks the person at the terminal, one question at a time. Whatever is not a clear yes is a no.
import pLimit, { type LimitFunction } from 'p-limit';
import { count } from '../core/words.ts';
import { forTerminal, type Line } from './report/layout.ts';
import type { Terminal } from './terminal.ts';

export interface Questions {
  /** Whoever may ask while other targets are at work does so in here. */
  alone: LimitFunction;
  confirm(question: string): Promise<boolean>;
  confirmDestroying(): Promise<boolean>;
  /** The steps that the person accepts: all, none, or those whose numbers they give. */
  choose<Step>(plan: Line[], steps: Step[]): Promise<Step[]>;
  chooseToDestroy<Step>(plan: Line[], steps: Step[]): Promise<Step[]>;
}

const YES = /^y(es)?$/i;
const DESTROY = 'This cannot be undone. Type "destroy" to go on';
const MAX_TRIES = 3;

/** For "1, 3-4". Nothing if it is not a list of these steps' numbers. */
function numbered<Step>(answer: string, steps: Step[]): Step[] | undefined {
  const ranges = answer
    .replace(/\s*-\s*/g, '-')
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((word) => {
      const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(word) ?? [];
      return [Number(first), Number(last)] as const;
    });
  if (!ranges.every(([first, last]) => first >= 1 && first <= last && last <= steps.length)) return undefined;
  return steps.filter((_, index) => ranges.some(([first, last]) => first <= index + 1 && index + 1 <= last));
}

export function questionsOn(terminal: Terminal, ask: (question: string) => Promise<string>): Questions {
  const answerTo = async (question: string): Promise<string> => (await ask(question)).trim();

  /** `numbersIn` gives the part of an answer that is meant as numbers. */
  async function select<Step>(
    plan: Line[],
    steps: Step[],
    question: string,
    all: RegExp,
    numbersIn: RegExp,
  ): Promise<Step[]> {
    terminal.note(`\n${forTerminal([plan], terminal)}`);
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const answer = await answerTo(question);
      if (all.test(answer)) return [...steps];
      const numbers = numbersIn.exec(answer)?.[1];
      const some = numbers === undefined ? [] : numbered(numbers, steps);
      if (some) return some;
      terminal.note(`Give numbers from 1 to ${steps.length}, such as 1,3 or 2-4.`);
    }
    return [];
  }

  return {
    alone: pLimit(1),
    confirm: async (question) => YES.test(await answerTo(`${question} [y/N] `)),
    confirmDestroying: async () => /^destroy$/i.test(await answerTo(`${DESTROY}: `)),
    choose(plan, steps) {
      const answers = steps.length > 1 ? 'y/N, or the numbers to take' : 'y/N';
      return select(plan, steps, `Take ${count(steps.length, 'step')}? [${answers}] `, YES, /^(\d.*)/);
    },
    chooseToDestroy(plan, steps) {
      const question = `${DESTROY}${steps.length > 1 ? ', or "destroy" and the numbers to take' : ''}: `;
      return select(plan, steps, question, /^destroy$/i, /^destroy\s+(.+)/i);
    },
  };
}

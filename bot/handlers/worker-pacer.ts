import { describeFailure } from '../aws/errors.ts';
import { Pacer, type Reserve, reserveInMemory } from '../aws/pacer.ts';
import type { Clock } from '../core/time.ts';
import type { Monitor } from '../incident/bot.ts';

/** A failure of the table must not pass for a failed look-up, so the worker then paces itself alone. */
export function sharedPacer(clock: Clock, reserveInTable: Reserve, monitor: Monitor): Pacer {
  const reserveAlone = reserveInMemory();
  return new Pacer(clock, (reservation) =>
    reserveInTable(reservation).catch((error: unknown) => {
      monitor.note('Could not reserve a request rate', { cause: describeFailure(error) });
      return reserveAlone(reservation);
    }),
  );
}

/** An answer that lacks what it should give is a failure. It never means that the thing has gone. */
export const incomplete = (what: string): Error => new Error(`AWS’s answer does not give ${what}`);

export function required<Value>(value: Value | undefined | null, what: string): Value {
  if (value === undefined || value === null) throw incomplete(what);
  return value;
}

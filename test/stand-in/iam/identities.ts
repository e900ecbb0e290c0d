import type { Policy } from './policy.ts';

export interface Caller {
  accountId: string;
  arn: string;
  roleArn?: string;
  sessionPolicy?: Policy;
  /** The service that makes the call on this identity's behalf. */
  invokedBy?: string;
  userAgent?: string;
}

/** Who is behind each access key. Signatures are not checked. */
export class Identities {
  #callers = new Map<string, Caller>();

  callerOf(accessKeyId: string) {
    return this.#callers.get(accessKeyId);
  }

  /** Somebody who may do anything. */
  person(accountId: string, name = 'admin'): Caller {
    return { accountId, arn: `arn:aws:iam::${accountId}:user/${name}` };
  }

  session(roleArn: string, sessionName: string, sessionPolicy?: Policy): Caller {
    const accountId = roleArn.split(':')[4];
    const arn = `arn:aws:sts::${accountId}:assumed-role/${roleArn.split('/').at(-1)}/${sessionName}`;
    return { accountId, arn, roleArn, sessionPolicy };
  }

  administrator(accountId: string) {
    return this.issue(this.person(accountId), `standin-${accountId}`);
  }

  issue(caller: Caller, accessKeyId = `standin-session-${this.#callers.size}`) {
    this.#callers.set(accessKeyId, caller);
    return { accessKeyId, secretAccessKey: 'stand-in' };
  }
}

import type { Account, Shape } from '../account.ts';
import { DAY } from '../clock.ts';
import { stackEvent } from '../events.ts';
import type { Caller } from '../iam/identities.ts';
import { isRetained, isSettled, ResourceFailure, tearDown } from './teardown.ts';

export const NESTED_STACK = 'AWS::CloudFormation::Stack';
const FORCED = 'This resource failed to delete. It was skipped and retained using the Force Delete Stack mode.';

export interface ResourceOptions {
  logicalId: string;
  type: string;
  physicalId: string;
  /** The id of the thing behind it, where that is not the physical id. It gets CloudFormation's tags. */
  thing?: string;
  /** Logical or physical ids. What the thing uses is added. Ids in other stacks of the same root work too. */
  dependsOn?: string[];
  retain?: boolean;
  /** The DeletionPolicy as the template has it. The stand-in evaluates nothing: `retain` says what an expression comes to. */
  policy?: string | Shape;
  /** As in the template: `Ref` and `Fn::Join` are resolved in events. */
  properties?: Shape;
  cdkPath?: string;
  /** Starts the delete or throws. `call(sdk, operation, input)` acts with the stack's permissions. */
  delete?(call: (sdk: string, operation: string, input: Shape) => Shape): unknown;
  /** Whether the delete has ended. By default, once the thing no longer exists. */
  gone?(): boolean;
  /** How long CloudFormation waits for it to end, if not an hour. */
  patience?: number;
  /** The reason given when it has not ended by then. */
  timeoutReason?: string;
}

export interface StackResource extends ResourceOptions {
  stack: Stack;
  needs: Set<StackResource>;
  status: string;
  reason?: string;
  updatedAt: Date;
}

export interface StackOptions {
  tags?: Record<string, string>;
  /** `null` for a stack that is deleted with its caller's permissions. */
  roleArn?: string | null;
  terminationProtection?: boolean;
  exports?: Record<string, string>;
  /** Outputs that are not exported. */
  outputs?: Record<string, string>;
  imports?: string[];
  /** A value, or `{ value, type?, resolved?, noEcho? }`. */
  parameters?: Record<string, string | Shape>;
  /** The template's sections of these names. */
  conditions?: Shape;
  mappings?: Shape;
  description?: string;
  age?: number;
  parent?: Stack;
}

export class Stack {
  account: Account;
  name: string;
  id: string;
  parent?: Stack;
  exports: Record<string, string>;
  outputs: Record<string, string>;
  imports: string[];
  resources = new Map<string, StackResource>();
  /** Oldest first. */
  events: Shape[] = [];
  /** As DescribeStacks shows it. */
  data: Shape;
  tags: Record<string, string>;
  operation: { type: string; id: string; token?: string; caller?: Caller };
  /** The template's Parameters, Conditions and Mappings. */
  sections: Shape;
  /** Replaces the template that is made from the resources. */
  templateBody?: string;

  constructor(account: Account, name: string, options: StackOptions = {}) {
    const { parent, age = 7 * DAY, roleArn = account.arn('iam', 'role/cloudformation-execution') } = options;
    const id = account.arn('cloudformation', `stack/${name}/${account.cloud.uuid()}`);
    const { exports = {}, outputs = {}, imports = [] } = options;
    Object.assign(this, { account, name, id, parent, exports, outputs, imports });
    const parameters = Object.entries(options.parameters ?? {}).map(([key, given]) =>
      typeof given === 'string' ? { key, value: given } : { key, ...given },
    );
    this.sections = {
      Parameters:
        options.parameters &&
        Object.fromEntries(parameters.map(({ key, type = 'String', noEcho }) => [key, { Type: type, NoEcho: noEcho }])),
      Conditions: options.conditions,
      Mappings: options.mappings,
    };
    this.data = {
      StackId: id,
      StackName: name,
      Description: options.description,
      Parameters: parameters.map(({ key, value, resolved, noEcho }) => ({
        ParameterKey: key,
        ParameterValue: noEcho ? '****' : value,
        ResolvedValue: resolved,
      })),
      StackStatus: 'CREATE_COMPLETE',
      CreationTime: account.clock.date(-age),
      RoleARN: roleArn ?? undefined,
      EnableTerminationProtection: options.terminationProtection ?? false,
      ParentId: parent?.id,
      RootId: parent?.root.id,
    };
    this.tags = account.add('stack', id, this.data, { tags: options.tags }).tags;
    account.stacks.push(this);
    this.#begin('CREATE_STACK');
    this.#log(this.#asResource(), 'CREATE_IN_PROGRESS', 'User Initiated', this.data.CreationTime);
    this.#log(this.#asResource(), 'CREATE_COMPLETE', undefined, this.data.CreationTime);
  }

  get status(): string {
    return this.data.StackStatus;
  }

  get root(): Stack {
    return this.parent?.root ?? this;
  }

  /** By logical or physical id. */
  resource(id: string) {
    return this.resources.get(id) ?? this.account.stackResources.get(id);
  }

  /** Returns the physical id. */
  add(options: ResourceOptions) {
    const { logicalId, physicalId, thing: thingId = physicalId } = options;
    if (this.resources.has(logicalId)) throw new Error(`${this.name} already has a resource ${logicalId}.`);
    const thing = this.account.find(thingId) ?? this.account.home.find(thingId);
    const resource = {
      ...options,
      gone: options.gone ?? (() => !this.account.exists(thingId)),
      stack: this,
      needs: new Set(),
      status: 'CREATE_COMPLETE',
      updatedAt: new Date(Math.max(this.data.CreationTime, ...creationTimesOf(thing))),
    };
    this.resources.set(logicalId, resource);
    this.account.stackResources.set(physicalId, resource).set(thingId, resource);
    this.dependOn(logicalId, [...(options.dependsOn ?? []), ...(thing?.uses ?? [])]);
    this.#log(resource, 'CREATE_COMPLETE', undefined, resource.updatedAt);
    if (thing && options.type.startsWith('AWS::') && options.type !== NESTED_STACK) {
      thing.tags['aws:cloudformation:stack-id'] = this.id;
      thing.tags['aws:cloudformation:stack-name'] = this.name;
      thing.tags['aws:cloudformation:logical-id'] = logicalId;
    }
    return physicalId;
  }

  /** Makes one resource go before others. Across nested stacks, it orders the stacks that hold them. */
  dependOn(id: string, others: string[]) {
    const lineage = (resource) => (resource ? [resource, ...lineage(this.resource(resource.stack.id))] : []);
    const reaches = (from, to) => from === to || [...from.needs].some((next) => reaches(next, to));
    for (const needed of others.flatMap((other) => lineage(this.resource(other)))) {
      const user = lineage(this.resource(id)).find(({ stack }) => stack === needed.stack);
      if (user && !reaches(needed, user)) user.needs.add(needed);
    }
  }

  nest(logicalId: string, { dependsOn, retain, policy, ...options } = {}) {
    const name = `${this.name}-${logicalId}-${this.account.cloud.hex(12).toUpperCase()}`;
    const inherited = { parent: this, roleArn: this.data.RoleARN ?? null, tags: this.tags };
    const child = new Stack(this.account, name, { ...inherited, ...options });
    const gone = () => {
      if (child.status.endsWith('_IN_PROGRESS') || child.status === 'DELETE_COMPLETE')
        return !this.account.exists(child.id);
      throw new ResourceFailure(
        `Embedded stack ${child.id} was not successfully deleted: ${child.data.StackStatusReason}`,
      );
    };
    const remove = () => child.delete({ caller: this.operation.caller });
    this.add({ logicalId, type: NESTED_STACK, physicalId: child.id, dependsOn, retain, policy, delete: remove, gone });
    return child;
  }

  /** Starts a delete, which goes on as the clock advances. */
  delete({ retain = [], force = false, token, caller } = {}) {
    if (this.status === 'DELETE_IN_PROGRESS' || this.status === 'DELETE_COMPLETE') return;
    const previous = this.status;
    this.#begin('DELETE_STACK', { token, caller });
    this.#setStatus('DELETE_IN_PROGRESS', 'User Initiated');
    for (const name of Object.keys(this.exports)) {
      const importers = importersOf(this.account, name).join(', ');
      const reason = `Delete canceled. Cannot delete export ${name} as it is in use by ${importers}.`;
      if (importers) return this.#setStatus(previous, reason);
    }
    this.data.DeletionTime = this.account.clock.date();
    this.data.DeletionMode = force ? 'FORCE_DELETE_STACK' : 'STANDARD';

    const left = [...this.resources.values()].filter((resource) => !isSettled(resource));
    const abandoned = new Set(force ? left.filter(({ status }) => status === 'DELETE_FAILED') : []);
    for (const resource of abandoned) resource.needs.forEach((needed) => abandoned.add(needed));
    const skips = new Map([
      ...retain.map((id) => [this.resource(id), undefined]),
      ...[...abandoned].map((resource) => [resource, isRetained(resource) ? undefined : FORCED]),
    ]);
    tearDown(this, left, skips, (failed) => {
      if (failed.length) return this.#setStatus('DELETE_FAILED', failureList(failed));
      this.account.remove(this.id);
      this.#setStatus('DELETE_COMPLETE');
    });
  }

  /** Deletes, and advances the clock to the outcome. Returns the status. */
  deleteAndWait(options = {}) {
    this.delete(options);
    return this.wait();
  }

  wait() {
    this.account.clock.advanceUntil(() => !this.status.endsWith('_IN_PROGRESS'));
    return this.status;
  }

  /** A create that failed: ends in ROLLBACK_FAILED if anything is held. */
  rollBackAndWait() {
    this.#begin('ROLLBACK');
    this.#setStatus(
      'ROLLBACK_IN_PROGRESS',
      'The following resource(s) failed to create: [Service]. Rollback requested by user.',
    );
    tearDown(this, [...this.resources.values()], new Map(), (failed) =>
      failed.length ? this.#setStatus('ROLLBACK_FAILED', failureList(failed)) : this.#setStatus('ROLLBACK_COMPLETE'),
    );
    return this.wait();
  }

  /** Starts an update that drops these resources. They leave the stack even if they cannot be deleted. */
  update({ remove }: { remove: string[] }) {
    const dropped = remove.map((id) => this.resource(id));
    this.#begin('UPDATE_STACK');
    this.data.LastUpdatedTime = this.account.clock.date();
    this.#setStatus('UPDATE_IN_PROGRESS', 'User Initiated');
    this.#setStatus('UPDATE_COMPLETE_CLEANUP_IN_PROGRESS');
    tearDown(this, dropped, new Map(), (failed) => {
      for (const resource of dropped) {
        this.resources.delete(resource.logicalId);
        for (const id of [resource.physicalId, resource.thing]) this.account.stackResources.delete(id);
        for (const other of this.resources.values()) other.needs.delete(resource);
      }
      const reason = 'Update successful. One or more resources could not be deleted.';
      this.#setStatus('UPDATE_COMPLETE', failed.length ? reason : undefined);
    });
  }

  updateAndWait(options: { remove: string[] }) {
    this.update(options);
    return this.wait();
  }

  setResourceStatus(resource: StackResource, status: string, reason?: string) {
    Object.assign(resource, { status, reason, updatedAt: this.account.clock.date() });
    this.account.cloud.emit(this.account, stackEvent(this.#log(resource, status, reason)));
  }

  #setStatus(status: string, reason?: string) {
    Object.assign(this.data, { StackStatus: status, StackStatusReason: reason });
    this.setResourceStatus(this.#asResource(), status, reason);
  }

  #begin(type: string, more = {}) {
    this.operation = { type, id: this.account.cloud.uuid(), ...more };
  }

  #asResource() {
    return { logicalId: this.name, physicalId: this.id, type: NESTED_STACK };
  }

  #log(resource, status: string, reason?: string, at = this.account.clock.date()) {
    const event = {
      EventId: this.account.cloud.uuid(),
      StackId: this.id,
      StackName: this.name,
      OperationId: this.operation.id,
      OperationType: this.operation.type,
      ClientRequestToken: this.operation.token,
      LogicalResourceId: resource.logicalId,
      PhysicalResourceId: resource.physicalId,
      ResourceType: resource.type,
      ResourceStatus: status,
      ResourceStatusReason: reason,
      ResourceProperties:
        resource.properties && JSON.stringify(resource.properties, (_, value) => this.#resolve(value)),
      Timestamp: at,
    };
    this.events.push(event);
    return event;
  }

  #resolve(value) {
    if (value?.Ref) return this.resources.get(value.Ref)?.physicalId ?? value.Ref;
    if (!value?.['Fn::Join']) return value;
    const [separator, parts] = value['Fn::Join'];
    return parts.map((part) => this.#resolve(part)).join(separator);
  }
}

/** A stack records a resource after the service has made it. */
const creationTimesOf = (thing) =>
  Object.entries(thing?.data ?? {}).flatMap(([key, value]) =>
    /creat/i.test(key) && value instanceof Date ? value : [],
  );

export const liveStacks = (account: Account) => account.stacks.filter(({ status }) => status !== 'DELETE_COMPLETE');

export function importersOf(account: Account, exportName: string) {
  return liveStacks(account)
    .filter(({ imports }) => imports.includes(exportName))
    .map(({ name }) => name);
}

function failureList(failed: StackResource[]) {
  return `The following resource(s) failed to delete: [${failed.map(({ logicalId }) => logicalId).join(', ')}]. `;
}

// Works out a template's intrinsic functions from what DescribeStacks tells.
import { parse as parseArn } from '@aws-sdk/util-arn-parser';
import * as z from 'zod';
import { Place } from './place.ts';
import type { KnownStack } from './stacks.ts';

/** CloudFormation compares booleans and numbers as text. `undefined` is a value that cannot be told. */
type Value = string | undefined | Value[];

export const NO_VALUE = 'AWS::NoValue';

const record = z.record(z.string(), z.unknown());
/** A map, so that no name finds a member of Object's prototype. */
const entriesOf = (value: unknown) => new Map(Object.entries(record.catch({}).parse(value)));

/** A NoEcho parameter, a character that CloudFormation has replaced, or a dynamic reference. */
const HIDDEN = /^\*{4}$|\?|\{\{resolve:/;
const visible = (text?: string): string | undefined => (text === undefined || HIDDEN.test(text) ? undefined : text);

const isText = (value: Value): value is string => typeof value === 'string';
const truthOf = (value: Value): boolean | undefined =>
  value === 'true' ? true : value === 'false' ? false : undefined;

function join(separator: Value, parts: Value): Value {
  return isText(separator) && Array.isArray(parts) && parts.every(isText) ? parts.join(separator) : undefined;
}

/** One `decisive` operand settles an And or an Or, whatever the others are. */
function combine(operands: Value[], decisive: boolean): Value {
  const truths = operands.map(truthOf);
  if (truths.includes(decisive)) return String(decisive);
  return truths.length === 0 || truths.includes(undefined) ? undefined : String(!decisive);
}

/** Evaluates expressions as CloudFormation does for one stack. It never guesses. */
export class Intrinsics {
  private readonly sections: Map<string, unknown>;
  private readonly conditions = new Map<string, Value>();

  constructor(
    template: unknown,
    private readonly stack: KnownStack,
  ) {
    this.sections = entriesOf(template);
  }

  evaluate(expression: unknown): Value {
    if (typeof expression === 'string') return visible(expression);
    if (typeof expression === 'boolean' || typeof expression === 'number') return String(expression);
    if (Array.isArray(expression)) return expression.map((item) => this.evaluate(item));
    const [call, ...others] = entriesOf(expression);
    return call && others.length === 0 ? this.call(call[0], [call[1]].flat()) : undefined;
  }

  private call(name: string, operands: unknown[]): Value {
    const values = operands.map((operand) => this.evaluate(operand));
    const [first, second, third] = values;
    switch (name) {
      case 'Ref':
        return isText(first) ? this.reference(first) : undefined;
      case 'Condition':
        return this.condition(first);
      case 'Fn::If': {
        const truth = truthOf(this.condition(first));
        if (truth === undefined) return second === third ? second : undefined;
        return truth ? second : third;
      }
      case 'Fn::Equals':
        return isText(first) && isText(second) ? String(first === second) : undefined;
      case 'Fn::And':
        return combine(values, false);
      case 'Fn::Or':
        return combine(values, true);
      case 'Fn::Not':
        return truthOf(first) === undefined ? undefined : String(!truthOf(first));
      case 'Fn::FindInMap':
        return this.findInMap([first, second, third], entriesOf(operands[3]).get('DefaultValue'));
      case 'Fn::Join':
        return join(first, second);
      case 'Fn::Split':
        return isText(first) && isText(second) ? second.split(first) : undefined;
      case 'Fn::Select':
        return isText(first) && /^\d+$/.test(first) && Array.isArray(second) ? second[Number(first)] : undefined;
      case 'Fn::Sub':
        return isText(first) ? this.substitute(first, entriesOf(operands[1])) : undefined;
      default:
        return undefined;
    }
  }

  private declared(section: string, name: string): unknown {
    return entriesOf(this.sections.get(section)).get(name);
  }

  private condition(name: Value): Value {
    if (!isText(name)) return undefined;
    if (!this.conditions.has(name)) {
      // A condition that leads back to itself finds this.
      this.conditions.set(name, undefined);
      this.conditions.set(name, this.evaluate(this.declared('Conditions', name)));
    }
    return this.conditions.get(name);
  }

  private reference(name: string): Value {
    if (name.startsWith('AWS::')) return this.pseudoParameter(name);
    const type = entriesOf(this.declared('Parameters', name)).get('Type');
    const given = this.stack.Parameters?.find(({ ParameterKey }) => ParameterKey === name);
    // The value of this type is only the name of an entry in Parameter Store.
    const stored = String(type).startsWith('AWS::SSM::Parameter::Value');
    const value = visible(given?.ResolvedValue ?? (stored ? undefined : given?.ParameterValue));
    return /List/.test(String(type)) ? value?.split(',').map((item) => item.trim()) : value;
  }

  private pseudoParameter(name: string): Value {
    const { StackId, StackName, NotificationARNs } = this.stack;
    const { accountId, region, partition } = parseArn(StackId);
    const values: Record<string, Value> = {
      'AWS::AccountId': accountId,
      'AWS::NotificationARNs': NotificationARNs,
      'AWS::Partition': partition,
      'AWS::Region': region,
      'AWS::StackId': StackId,
      'AWS::StackName': StackName,
      'AWS::URLSuffix': new Place(accountId, region).dnsSuffix,
      [NO_VALUE]: NO_VALUE,
    };
    return values[name];
  }

  private findInMap(keys: Value[], fallback: unknown): Value {
    let found = this.sections.get('Mappings');
    for (const key of keys) {
      const entries = entriesOf(found);
      if (!isText(key) || entries.size === 0) return undefined;
      if (!entries.has(key)) {
        // A key that cannot be read may be the one.
        const allRead = [...entries.keys()].every((other) => visible(other) && !other.startsWith('Fn::'));
        return allRead ? this.evaluate(fallback) : undefined;
      }
      found = entries.get(key);
    }
    // A mapping holds no functions, and one there could lead back here.
    return [found].flat().some((item) => typeof item === 'object') ? undefined : this.evaluate(found);
  }

  private substitute(text: string, variables: Map<string, unknown>): Value {
    const valueOf = (name: string): Value => {
      if (name.startsWith('!')) return `\${${name.slice(1)}}`;
      return variables.has(name) ? this.evaluate(variables.get(name)) : this.reference(name);
    };
    const parts = text.split(/\$\{([^}]*)\}/).map((part, index) => (index % 2 === 0 ? part : valueOf(part)));
    return join('', parts);
  }
}

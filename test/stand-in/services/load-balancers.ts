import { MINUTE } from '../clock.ts';
import { refuse, type Service, tagList, tagMap } from '../service.ts';
import { releaseInterfaces } from './ec2/interfaces.ts';

const PAGE = 400;
const INTERFACES_LINGER = 3 * MINUTE;

export const classicArn = (account, name: string) => account.arn('elasticloadbalancing', `loadbalancer/${name}`);

const classic = (account, name) =>
  account.find(classicArn(account, name), 'classic-balancer') ??
  refuse('AccessPointNotFoundException', `There is no ACTIVE Load Balancer named '${name}'`);
const balancer = (account, arn) =>
  account.find(arn, 'balancer') ?? refuse('LoadBalancerNotFoundException', 'One or more load balancers not found');
const targetGroup = (account, arn) =>
  account.find(arn, 'target-group') ?? refuse('TargetGroupNotFoundException', 'One or more target groups not found');
const taggable = (account, arn) => (arn.includes(':targetgroup/') ? targetGroup : balancer)(account, arn);

const atMost20 = (list) =>
  list.length > 20 ? refuse('ValidationError', 'You cannot describe more than 20 resources at a time') : list;

/** A target is healthy for as long as an instance or an interface answers to its id or address. */
const answers = (account, id: string) =>
  account.exists(id) ||
  account
    .all('network-interface')
    .some(({ data }) => data.Attachment && data.PrivateIpAddresses.some((one) => one.PrivateIpAddress === id));

function listing(key: string, things, { Marker, PageSize = PAGE }, page, view = ({ data }) => data) {
  const [shown, NextMarker] = page(things, Marker, PageSize);
  return { [key]: shown.map(view), NextMarker };
}

const whole = (rows) => [rows];

function remove(account, arn: string) {
  releaseInterfaces(account, arn, account.find(arn)?.internal.interfacesLinger ?? INTERFACES_LINGER);
  account.remove(arn);
}

export const classicBalancers: Service = {
  sdk: 'elastic-load-balancing',
  signedAs: ['elasticloadbalancing'],
  access: {
    DeleteLoadBalancer: ({ LoadBalancerName }, { account }) => classicArn(account, LoadBalancerName),
    AddTags: ({ LoadBalancerNames }, { account }) => LoadBalancerNames.map((name) => classicArn(account, name)),
  },
  operations: {
    DescribeLoadBalancers(input, { account, page }) {
      const named = input.LoadBalancerNames?.map((name) => classic(account, name));
      return listing('LoadBalancerDescriptions', named ?? account.all('classic-balancer'), input, named ? whole : page);
    },
    DescribeTags: ({ LoadBalancerNames }, { account }) => ({
      TagDescriptions: atMost20(LoadBalancerNames).map((name) => ({
        LoadBalancerName: name,
        Tags: tagList(classic(account, name).tags),
      })),
    }),
    AddTags({ LoadBalancerNames, Tags }, { account }) {
      for (const name of LoadBalancerNames) Object.assign(classic(account, name).tags, tagMap(Tags));
    },
    DescribeInstanceHealth: ({ LoadBalancerName }, { account }) => ({
      InstanceStates: classic(account, LoadBalancerName).data.Instances.map(({ InstanceId }) => ({
        InstanceId,
        State: answers(account, InstanceId) ? 'InService' : 'OutOfService',
      })),
    }),
    DeleteLoadBalancer: ({ LoadBalancerName }, { account }) => remove(account, classicArn(account, LoadBalancerName)),
  },
};

export const balancers: Service = {
  sdk: 'elastic-load-balancing-v2',
  signedAs: ['elasticloadbalancing'],
  access: {
    DeleteLoadBalancer: ({ LoadBalancerArn }) => LoadBalancerArn,
    DeleteTargetGroup: ({ TargetGroupArn }) => TargetGroupArn,
    AddTags: ({ ResourceArns }) => ResourceArns,
  },
  operations: {
    DescribeLoadBalancers(input, { account, page }) {
      const arnOf = (name) => account.all('balancer').find(({ data }) => data.LoadBalancerName === name)?.id;
      const named = (input.LoadBalancerArns ?? input.Names?.map(arnOf))?.map((arn) => balancer(account, arn));
      return listing('LoadBalancers', named ?? account.all('balancer'), input, named ? whole : page);
    },
    DescribeLoadBalancerAttributes: ({ LoadBalancerArn }, { account }) => ({
      Attributes: [
        {
          Key: 'deletion_protection.enabled',
          Value: String(balancer(account, LoadBalancerArn).data.DeletionProtection ?? false),
        },
      ],
    }),
    DescribeTags: ({ ResourceArns }, { account }) => ({
      TagDescriptions: atMost20(ResourceArns).map((ResourceArn) => ({
        ResourceArn,
        Tags: tagList(taggable(account, ResourceArn).tags),
      })),
    }),
    AddTags({ ResourceArns, Tags }, { account }) {
      for (const arn of ResourceArns) Object.assign(taggable(account, arn).tags, tagMap(Tags));
    },
    DescribeListeners: ({ LoadBalancerArn }, { account }) => ({
      Listeners: balancer(account, LoadBalancerArn)
        .uses.filter((id) => account.find(id, 'target-group'))
        .map((TargetGroupArn, index) => ({
          LoadBalancerArn,
          ListenerArn: `${LoadBalancerArn.replace(':loadbalancer/', ':listener/')}/${index}`,
          Port: 443 + index,
          DefaultActions: [{ Type: 'forward', TargetGroupArn }],
        })),
    }),
    DescribeRules: ({ ListenerArn }, { account }) => ({
      Rules: [
        { RuleArn: `${ListenerArn.replace(':listener/', ':listener-rule/')}/default`, IsDefault: true },
        ...account.all('listener-rule').flatMap(({ data }) => (data.ListenerArn === ListenerArn ? data : [])),
      ],
    }),
    DescribeTargetGroups(input, { account, page }) {
      const used = input.LoadBalancerArn && balancer(account, input.LoadBalancerArn).uses;
      const named = input.TargetGroupArns?.map((arn) => targetGroup(account, arn));
      const groups = named ?? account.all('target-group').filter(({ id }) => !used || used.includes(id));
      return listing('TargetGroups', groups, input, named ? whole : page, ({ id, data }) => ({
        ...data,
        LoadBalancerArns: account.usersOf(id, 'balancer').map(({ arn }) => arn),
      }));
    },
    DescribeTargetHealth({ TargetGroupArn }, { account }) {
      const { Targets, Unhealthy } = targetGroup(account, TargetGroupArn).data;
      const health = (id) => ({ State: !Unhealthy && answers(account, id) ? 'healthy' : 'unhealthy' });
      return {
        TargetHealthDescriptions: Targets.map((Id) => ({ Target: { Id, Port: 8080 }, TargetHealth: health(Id) })),
      };
    },
    DeleteLoadBalancer({ LoadBalancerArn: arn }, { account }) {
      if (account.find(arn)?.data.DeletionProtection) {
        refuse(
          'OperationNotPermittedException',
          `Load balancer '${arn}' cannot be deleted because deletion protection is enabled`,
        );
      }
      if (account.usersOf(arn, 'vpc-endpoint-service').length) {
        refuse(
          'ResourceInUseException',
          `Load balancer '${arn}' cannot be deleted because it is currently associated with another service`,
        );
      }
      remove(account, arn);
    },
    DeleteTargetGroup({ TargetGroupArn: arn }, { account }) {
      if (account.usersOf(arn, 'balancer').length) {
        refuse('ResourceInUseException', `Target group '${arn}' is currently in use by a listener or a rule`);
      }
      account.remove(arn);
    },
  },
};

import * as build from '../stand-in/index.ts';
import { cases as apis } from './cases/apis.ts';
import { cases as applications } from './cases/applications.ts';
import { cases as compute } from './cases/compute.ts';
import { cases as data } from './cases/data.ts';
import { cases as edge } from './cases/edge.ts';
import { cases as governance } from './cases/governance.ts';
import { cases as networks } from './cases/networks.ts';

export const POOL = 'AWS::Cognito::UserPool';
export const BUS = 'AWS::Events::EventBus';
export const API = 'AWS::ApiGateway::RestApi';

export const CASES = [...apis, ...applications, ...compute, ...data, ...edge, ...governance, ...networks];

export const TAGGABLE_LINKS = CASES.flatMap((held) =>
  held.holders.filter(({ taggable }) => taggable).map((link) => ({ what: link.what, held, link })),
);

const caseOf = (type) => CASES.find((one) => one.type === type);

/** Builds a case's resource, and its holders, in the command line's account. */
export const buildersFor = (cli) => ({
  held: (type, placement, name = 'doomed') =>
    build.addDescribed(cli.account, placement, { type, ...caseOf(type).describe(name, cli.account) }),
  holder(type, of, name, placement = {}, index = 0, more = {}) {
    const described = caseOf(type).holders[index].describe(of, name, cli.account);
    return build.addDescribed(cli.account, placement, { ...described, data: { ...described.data, ...more } });
  },
});

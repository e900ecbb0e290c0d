import { AwsError, type Service, tagList } from '../service.ts';

function isOfType(arn: string, filter: string) {
  const [service, type = ''] = filter.split(':');
  const [, , ownService, , , ownType] = arn.split(/[:/]/);
  return service === ownService && (!type || type.split('/')[0] === ownType);
}

export const tagging: Service = {
  sdk: 'resource-groups-tagging-api',
  signedAs: ['tagging'],
  iamPrefix: 'tag',
  operations: {
    GetResources({ TagFilters = [], ResourceTypeFilters: types, ResourceARNList: arns, ...paging }, { account, page }) {
      const refused = arns?.find((arn) => arn.startsWith('arn:aws:iam:') || /^arn:aws:sns:.*:[-0-9a-f]{36}$/.test(arn));
      if (refused)
        throw new AwsError('InvalidParameterException', `${refused} is not a valid AmazonResourceName (ARN)`);
      const found = account
        .all()
        .filter(
          ({ arn, tags }) => arn.startsWith('arn:') && !arn.startsWith('arn:aws:iam:') && Object.keys(tags).length,
        )
        .filter(
          ({ arn }) => (!arns || arns.includes(arn)) && (!types?.length || types.some((type) => isOfType(arn, type))),
        )
        .filter(({ tags }) =>
          TagFilters.every(({ Key, Values }) => Key in tags && (!Values?.length || Values.includes(tags[Key]))),
        );
      const [shown, next = ''] = page(found, paging.PaginationToken, paging.ResourcesPerPage ?? 100);
      return {
        ResourceTagMappingList: shown.map(({ arn, tags }) => ({ ResourceARN: arn, Tags: tagList(tags) })),
        PaginationToken: next,
      };
    },
  },
};

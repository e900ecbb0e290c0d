import * as sdk from '@aws-sdk/client-acm-pca';
import { inspector, pagedTags } from '../inspector.ts';

export const certificateAuthority = inspector(sdk.ACMPCAClient, {
  notFound: ['ResourceNotFoundException'],
  async find({ client, id }) {
    const command = new sdk.DescribeCertificateAuthorityCommand({ CertificateAuthorityArn: id });
    const found = (await client.send(command)).CertificateAuthority;
    return found?.Status === 'DELETED' ? 'not-found' : found;
  },
  read: async (found, { client, arn }) => ({
    tags: await pagedTags(sdk.paginateListTags({ client }, { CertificateAuthorityArn: arn }), (page) => page.Tags),
    protection: null,
    name: found.CertificateAuthorityConfiguration?.Subject?.CommonName,
    age: 'generated-id',
    data: {},
  }),
});

import type { Kind } from '../kind.ts';
import { addressUser } from './address.ts';
import { endpointService } from './load-balancer.ts';
import { certificateUser } from './certificate.ts';
import { cidrBlockUser } from './cidr-block.ts';
import { vpcOriginUser } from './distribution.ts';
import { capacityProviderUser, ecsClusterUser } from './ecs-cluster.ts';
import { edgeReplica } from './edge-replica.ts';
import { exportInUse } from './export.ts';
import { fileSystemUser } from './file-system.ts';
import { protectedResource } from './protected.ts';
import { cacheSubnetGroupUser, databaseSubnetGroupUser } from './subnet-group.ts';
import { transitGatewayUser } from './transit-gateway.ts';

/** The kinds that name who uses, or protects, one of the stack's own resources. None of them changes anything. */
export const USER_KINDS: Kind[] = [
  exportInUse,
  protectedResource,
  certificateUser,
  edgeReplica,
  ecsClusterUser,
  capacityProviderUser,
  databaseSubnetGroupUser,
  cacheSubnetGroupUser,
  cidrBlockUser,
  vpcOriginUser,
  fileSystemUser,
  transitGatewayUser,
  addressUser,
  endpointService,
];

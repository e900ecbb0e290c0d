/** Names one AWS resource as CloudFormation would: by its type and its physical id. */
export interface Ref {
  type: string;
  id: string;
}

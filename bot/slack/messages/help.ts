import { lines, type Message, note } from '../blocks.ts';

export const helpMessage = ({ manyAccounts }: { manyAccounts: boolean }): Message =>
  note(
    lines(
      '*Unstuck finishes AWS teardowns that got stuck.*',
      '`/unstuck TARGET` looks at a stack (name, ARN or console URL), an EKS cluster, or the id of a VPC, subnet, security group or network interface.',
      '`/unstuck list` shows the open incidents.',
      '`/unstuck pause` stops all changes. Unstuck keeps reporting.',
      '`/unstuck resume` lets it make changes again.',
      manyAccounts && 'Add an account id, or `all`, to choose accounts. Without one, `pause` reaches them all.',
    ),
  );

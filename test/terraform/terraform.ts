// The real Terraform and its AWS provider, pointed at the stand-in. A written state spares the stand-in the create calls.
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const PROVIDER = 'provider["registry.terraform.io/hashicorp/aws"]';

/** conda-forge puts providers in `plugins`, beside `bin`. */
function pluginFolder() {
  const program = execFileSync('sh', ['-c', 'command -v terraform || true'], { encoding: 'utf8' }).trim();
  if (!program) throw new Error('terraform is not on the PATH. docs/terraform.md says how to install it.');
  return join(dirname(program), '..', 'plugins');
}

const configuration = ({ region, cloud: { url } }) => ({
  terraform: { required_providers: { aws: { source: 'hashicorp/aws' } } },
  provider: {
    aws: {
      region,
      skip_metadata_api_check: 'true',
      endpoints: [{ ec2: url, eks: url, iam: url, sts: url }],
    },
  },
});

/** `resources` maps an address such as `aws_subnet.a` to its attributes, and the addresses that it `dependsOn`. */
const state = (resources) => ({
  version: 4,
  serial: 1,
  lineage: '00000000-0000-4000-8000-000000000000',
  resources: Object.entries(resources).map(([address, { dependsOn = [], ...attributes }]) => {
    const [type, name] = address.split('.');
    return { mode: 'managed', type, name, provider: PROVIDER, instances: [{ attributes, dependencies: dependsOn }] };
  }),
});

/** A working folder whose state has these resources. `caller` is the identity that Terraform calls AWS with. */
export async function initTerraform(account, caller, resources) {
  const folder = mkdtempSync(join(tmpdir(), 'unstuck-terraform-'));
  const { accessKeyId, secretAccessKey } = account.cloud.identities.issue(caller);
  const env = {
    ...account.env,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    CHECKPOINT_DISABLE: '1',
    HOME: folder,
    PATH: process.env.PATH,
  };
  const stop = new AbortController();
  const run = (...words) =>
    promisify(execFile)('terraform', [...words, '-input=false', '-no-color'], {
      cwd: folder,
      env,
      signal: stop.signal,
    });
  writeFileSync(join(folder, 'main.tf.json'), JSON.stringify(configuration(account)));
  writeFileSync(join(folder, 'terraform.tfstate'), JSON.stringify(state(resources)));
  await run('init', `-plugin-dir=${pluginFolder()}`);
  return {
    destroy: () => run('destroy', '-auto-approve', '-refresh=false'),
    resourcesInState: () => JSON.parse(readFileSync(join(folder, 'terraform.tfstate'), 'utf8')).resources,
    close() {
      stop.abort();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

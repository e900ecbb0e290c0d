// No test may find real credentials, a real profile or the instance metadata service.
import { devNull } from 'node:os';

for (const name of Object.keys(process.env)) {
  if (/^(AWS_|SLACK_|KUBECONFIG$)/.test(name)) delete process.env[name];
}

Object.assign(process.env, {
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  KUBECONFIG: devNull,
});

// These are the SDK's own defaults. Each new client is quicker if it need not search for them.
Object.assign(process.env, {
  AWS_AUTH_SCHEME_PREFERENCE: '',
  AWS_DEFAULTS_MODE: 'legacy',
  AWS_RETRY_MODE: 'standard',
  AWS_SDK_UA_APP_ID: '',
  AWS_USE_DUALSTACK_ENDPOINT: 'false',
  AWS_USE_FIPS_ENDPOINT: 'false',
});

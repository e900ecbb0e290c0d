#!/usr/bin/env node
import { runProgram } from './program.ts';
import { flushed, processTerminal } from './terminal.ts';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

// A reader such as `head` may close the pipe early, which must not cut a step short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const status = await runProgram(process.argv.slice(2), processTerminal());
await flushed();
// A request for credentials that hangs would keep the process alive.
process.exit(status);

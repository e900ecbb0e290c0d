import { afterEach, expect, jest, test } from '@jest/globals';
import { processTerminal } from '../../bot/cli/terminal.ts';

const { isTTY, hasColors } = process.stdout;
const { NO_COLOR = '' } = process.env;

afterEach(() => {
  Object.assign(process.stdout, { isTTY, hasColors });
  process.env.NO_COLOR = NO_COLOR;
});

test.each([
  [true, '', true],
  [true, '1', false],
  [undefined, '', false],
])('with isTTY %s and NO_COLOR %j, colour is %s', (onTerminal, noColour, colour) => {
  Object.assign(process.stdout, { isTTY: onTerminal, hasColors: () => true });
  process.env.NO_COLOR = noColour;

  expect(processTerminal().colour).toBe(colour);
});

test('Ctrl-C at a question interrupts the process', async () => {
  const streams = [process.stdin, process.stderr].map((stream) => [stream, { isTTY: stream.isTTY }]);
  streams.forEach(([stream]) => (stream.isTTY = true));
  const kill = jest.spyOn(process, 'kill').mockReturnValue(true);
  jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  try {
    void processTerminal().ask('Take 2 steps? ');
    process.stdin.emit('keypress', '\u0003', { ctrl: true, name: 'c' });

    expect(kill.mock.calls).toEqual([[process.pid, 'SIGINT']]);
  } finally {
    streams.forEach(([stream, before]) => Object.assign(stream, before));
    jest.restoreAllMocks();
  }
});

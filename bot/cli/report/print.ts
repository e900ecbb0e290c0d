import type { CommonOptions } from '../session.ts';
import type { Terminal } from '../terminal.ts';
import { asMarkdown, forTerminal, type Report } from './layout.ts';

/** Standard output is for one JSON object or one Markdown document, if either was asked for. */
export function showReport(report: Report, { json, markdown }: CommonOptions, terminal: Terminal, ending = ''): void {
  const text = forTerminal(report, terminal) + ending;
  if (json || markdown) terminal.note(text);
  else terminal.print(text);
}

/** The report that a command ends with. */
export function printReport(report: Report, options: CommonOptions, terminal: Terminal): void {
  if (options.markdown) terminal.print(asMarkdown(report));
  else showReport(report, options, terminal);
}

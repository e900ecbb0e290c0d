// Reads a template's JSON or YAML. YAML's parser reads JSON too.
import { type Document, isAlias, parseDocument, visit } from 'yaml';

/** Unquoted, these mean one thing in CloudFormation's YAML 1.1 and another here, or do not survive as numbers. */
const AMBIGUOUS = /^(y|n|yes|no|on|off|[-+]?0[\dxob][\da-f_]*|\+\d+|-?\d{16,}|[-+]?\d*[._:e][\d._:e+-]*\d)$/i;

/** Turns short forms into long ones. As bare text they would be taken for the values that they stand for. */
function expandShortForms(document: Document): void {
  visit(document, {
    Node(_key, node) {
      if (isAlias(node) || !node.tag?.startsWith('!')) return undefined;
      const name = node.tag.slice(1);
      const long = document.createNode({ [name === 'Ref' || name === 'Condition' ? name : `Fn::${name}`]: node });
      long.anchor = node.anchor;
      Object.assign(node, { tag: undefined, anchor: undefined });
      return long;
    },
  });
}

export interface TemplateText {
  content: unknown;
  /** The same, with `?` for each value that CloudFormation may read differently. */
  unambiguous: () => unknown;
}

export function parseTemplate(body: string): TemplateText {
  // Pretty errors would quote the template.
  const document = parseDocument(body, { logLevel: 'error', uniqueKeys: false, prettyErrors: false, merge: true });
  if (document.errors[0]) throw document.errors[0];
  expandShortForms(document);
  return {
    content: document.toJS(),
    unambiguous: (): unknown => {
      visit(document, {
        Scalar(_key, node) {
          if (node.type === 'PLAIN' && AMBIGUOUS.test(node.source ?? '')) node.value = '?';
        },
      });
      return document.toJS();
    },
  };
}

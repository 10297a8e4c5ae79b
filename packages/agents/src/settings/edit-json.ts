// Edits of JSON text that touch only the value. On its own, jsonc-parser also lays out the neighbours again.

import {
  applyEdits,
  findNodeAtLocation,
  format,
  modify,
  parseTree,
  type JSONPath,
  type Node,
} from 'jsonc-parser';

const endOf = ({ offset, length }: { offset: number; length: number }) => offset + length;

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

/** A key on `path` that its object has twice. An edit would go to the first, and a reader takes the last. */
export function repeatedKey(text: string, path: JSONPath): string | undefined {
  return path.find((key, depth): key is string => {
    const parent = nodeAt(text, path.slice(0, depth));
    const members = parent?.type === 'object' ? (parent.children ?? []) : [];
    return members.filter(({ children }) => children?.[0]?.value === key).length > 1;
  });
}

export function withValue(text: string, path: JSONPath, value: unknown): string {
  const [edit] = modify(text, path, value, {});
  if (!edit) return text;
  const edited = applyEdits(text, [edit]);
  const range = { offset: edit.offset, length: edit.content.length };
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  // The gaps at both ends are laid out only if the range reaches past them.
  const start = Math.max(0, range.offset - 1);
  const wider = { offset: start, length: edited.length - start };
  const layout = format(edited, wider, { insertSpaces: !indent.includes('\t'), tabSize: indent.length });
  return applyEdits(
    edited,
    layout.filter(({ offset }) => offset >= range.offset && offset <= endOf(range)),
  );
}

export function withoutValue(text: string, path: JSONPath): string {
  const node = nodeAt(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  if (!member?.parent) return text;
  const { parent } = member;
  const siblings = parent.children ?? [];
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(member) + step]);
  const without = (start: number, end: number) => text.slice(0, start) + text.slice(end);
  if (before) return without(endOf(before), endOf(member));
  return after ? without(member.offset, after.offset) : without(parent.offset + 1, endOf(parent) - 1);
}

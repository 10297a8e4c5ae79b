import { parseTree, type Node } from 'jsonc-parser';

/**
 * Sets one field in JSON text, and keeps every other character. jsonc-parser's own `modify` cannot go through
 * a null, and edits the first of a repeated key, where servers read the last.
 */
export function setField(text: string, path: string[], value: unknown): string {
  const splice = (offset: number, length: number, content: string) =>
    text.slice(0, offset) + content + text.slice(offset + length);
  const nested = (keys: string[]) =>
    JSON.stringify(keys.reduceRight((inner, key) => ({ [key]: inner }), value));

  function setIn(node: Node | undefined, keys: string[]): string {
    const [key, ...rest] = keys;
    if (node && (key === undefined || node.type === 'null'))
      return splice(node.offset, node.length, nested(keys));
    if (node?.type !== 'object') throw new TypeError('Only an object can be given a field.');
    const members = node.children ?? [];
    const member = members.findLast(({ children }) => children?.[0]?.value === key);
    if (member) return setIn(member.children?.[1], rest);
    const added = nested(keys).slice(1, -1);
    return splice(node.offset + node.length - 1, 0, members.length > 0 ? `,${added}` : added);
  }
  return setIn(parseTree(text), path);
}

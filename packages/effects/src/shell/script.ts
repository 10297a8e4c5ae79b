// Walks a parsed shell script. Nothing is ever run.

import { parse, type Command, type Redirection, type SyntaxNode, type Word, type WordPart } from 'unbash';
import type { Findings } from '../findings.js';
import type { Argument } from './invocation.js';
import { judgeCommand } from './match.js';
import { changesWhatRuns } from './variables.js';

/** Past either limit a script is `run`. The size counts the scripts inside it too. */
const MAX_SCRIPT_CHARS = 256 * 1024;
const MAX_DEPTH = 64;
/** The parser can read a script again for each substitution and here-document, so their number times its size is limited too. */
const MAX_CHARS_REREAD = 16_000_000;

/** Every field of the parser's nodes that can hold further nodes. Some are getters, which no listing shows. */
const CHILDREN =
  `commands command redirects clause then elif else body wordlist word items pattern parts script expression left
  right operand operands test consequent alternate initialize update value elements index operation replacement offset length target`.split(
    /\s+/,
  );
const NO_FILE = /^(\/dev\/(null|stdout|stderr|tty|fd\/\d)|\d*-?)$/;
/** These print a commit, a date or a platform, which is neither an option nor the user's data. */
const PRINTS_A_LABEL =
  /^\$\((git (rev-parse( --short| --abbrev-ref| --show-toplevel)?|merge-base)( \w[\w/.~^-]*)*|date( -u)?( \+[\w%:-]+)?|uname -[sm]|pwd)\)$/;
/** Wherever the shell takes such text for a variable or for arithmetic, it runs the subscript. */
const COMMAND_IN_SUBSCRIPT = /^\w+\[[^\]]*(\$\(|`)/;

export function judgeScript(script: string, found: Findings): void {
  new Walk(found).script(script);
}

/** For a command that is given as a list, which no shell reads. */
export function judgeArguments(command: string[], found: Findings): void {
  new Walk(found).run(
    command.map((text) => ({ text })),
    undefined,
  );
}

class Walk {
  readonly #found: Findings;
  readonly #variables = new Map<string, Argument>();
  #charsLeft = MAX_SCRIPT_CHARS;
  #depth = 0;

  constructor(found: Findings) {
    this.#found = found;
  }

  script(text: string): void {
    try {
      if (!this.#spend(text)) return;
      const openings = text.match(/[$<>]\(|<</g)?.length ?? 0;
      if (openings * text.length > MAX_CHARS_REREAD) this.#found.add('run');
      else this.#visit(parse(text));
    } catch {
      // The parser can run out of stack.
      this.#found.add('run');
    }
  }

  run(command: Argument[], input: string | undefined): void {
    this.#deeper(() => {
      judgeCommand(command, {
        input,
        found: this.#found,
        runs: (inner) => {
          this.run(inner, input);
        },
        runsScript: (script) => {
          if (script === undefined || (typeof script === 'object' && script.unknown)) this.#found.add('run');
          if (script !== undefined) this.script(typeof script === 'string' ? script : script.text);
        },
      });
    });
  }

  /** Counts text against the limit, and returns whether it fits. */
  #spend(text: string): boolean {
    const fits = text.length <= this.#charsLeft;
    if (fits) this.#charsLeft -= text.length;
    else this.#found.add('run');
    return fits;
  }

  #deeper(step: () => void): void {
    if (this.#depth >= MAX_DEPTH) {
      this.#found.add('run');
      return;
    }
    this.#depth++;
    step();
    this.#depth--;
  }

  #visit(node: SyntaxNode): void {
    switch (node.type) {
      case 'Command':
        this.#command(node, undefined);
        return;
      case 'Pipeline': {
        let piped: string | undefined;
        for (const each of node.commands)
          if (each.type === 'Command') piped = this.#command(each, piped);
          else this.#visit(each);
        return;
      }
      case 'Script':
        if (node.errors?.length) this.#found.add('run');
        this.#deeper(this.#visitChildren.bind(this, node));
        return;
      case 'Redirect':
        this.#redirect(node);
        break;
      case 'Assignment':
        this.#assign(node.name, node.value.type === 'Word' ? [node.value] : node.value.elements);
        break;
      case 'For':
        this.#assign(node.name.value, node.wordlist ?? []);
        break;
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        if (!this.#spend(node.text)) return;
        if (!node.script) this.#found.add('run');
        break;
      case 'ParameterExpansion':
        // `${x@P}` runs what the variable holds.
        if (node.operation?.type === 'Transform') this.#found.add('run');
        if (changesWhatRuns(/^\$\{(\w+):?=/.exec(node.text)?.[1] ?? '', node.text)) this.#found.add('run');
        break;
      case 'Literal':
      case 'SingleQuoted':
        return;
      default:
    }
    this.#visitChildren(node);
  }

  #visitChildren(node: SyntaxNode): void {
    const fields = node as unknown as Record<string, SyntaxNode | SyntaxNode[] | string | undefined>;
    for (const key of node.type === 'Word' ? ['parts'] : CHILDREN) {
      const child = fields[key];
      if (Array.isArray(child)) for (const each of child) this.#visit(each);
      else if (typeof child === 'object') this.#visit(child);
    }
  }

  /** Returns what the command prints, where it spells that out. */
  #command(
    { name, prefix, suffix, args, redirects }: Command,
    piped: string | undefined,
  ): string | undefined {
    const words = [...(name ? [name] : []), ...args];
    const command = words.flatMap((word) =>
      word.type === 'Word' ? this.#expandAndSplit(word) : { text: word.text },
    );
    for (const each of [...prefix, ...(name ? [name] : []), ...suffix]) this.#visit(each);
    const redirected = redirects.findLast(({ operator }) => operator.startsWith('<'));
    const input = redirected ? spelledInput(redirected) : piped;
    if (command.some(({ text }) => COMMAND_IN_SUBSCRIPT.test(text))) this.#found.add('run');
    this.run(command, input);
    const [program, ...printed] = command.map(({ text }) => text);
    if (program === 'echo' || program === 'printf')
      return printed.filter((text) => !/^(-[ne]+|%s(\\n)?)$/.test(text)).join(' ');
    return program === 'cat' && printed.every((text) => text === '-') ? input : undefined;
  }

  #assign(name: string, words: readonly Word[]): void {
    const values = words.map((word) => this.#expand(word));
    const first = values[0]?.text ?? '';
    if (changesWhatRuns(name, first) || COMMAND_IN_SUBSCRIPT.test(first)) this.#found.add('run');
    const unknown = values.find((each) => each.unknown === 'output') ?? values.find((each) => each.unknown);
    // Either of two values can be the one in force, since an assignment can be in a branch.
    const earlier = this.#variables.get(name);
    const text = [...(earlier ? [earlier] : []), ...values].map((each) => each.text).join(' ');
    this.#variables.set(name, { text: text.slice(0, 4096), unknown: unknown?.unknown ?? earlier?.unknown });
  }

  #redirect({ operator, target }: Extract<Redirection, { type: 'Redirect' }>): void {
    const { text, unknown } = target ? this.#expand(target) : { text: '' };
    const socket = /^\/dev\/(?:tcp|udp)\/([^/]*)/.exec(text);
    if (socket) this.#found.reach(unknown ? undefined : socket[1], 'send');
    if (socket || (NO_FILE.test(text) && (operator.endsWith('&') || text.startsWith('/')))) return;
    if (!unknown) this.#found.addPath(text);
    if (operator.includes('>'))
      this.#found.add(/^\/dev\/(sd|nvme|r?disk|[xv]+d)/.test(text) ? 'destroy' : 'write');
  }

  #expandAndSplit(word: Word): Argument[] {
    const braces = word.parts?.find(({ type }) => type === 'BraceExpansion')?.text;
    if (braces && word.parts.every(({ type }) => type === 'BraceExpansion' || type === 'Literal')) {
      const at = word.text.indexOf(braces);
      const [before, after] = [word.text.slice(0, at), word.text.slice(at + braces.length)];
      return braces
        .slice(1, -1)
        .split(',')
        .flatMap((each) => (this.#spend(before + after) ? { text: before + each + after } : []));
    }
    const expanded = this.#expand(word);
    const splits = word.parts?.some(
      ({ type }) => type === 'SimpleExpansion' || type === 'ParameterExpansion',
    );
    return splits && !expanded.unknown ? expanded.text.split(/\s+/).map((text) => ({ text })) : [expanded];
  }

  #expand({ parts, value }: { parts?: readonly WordPart[] | undefined; value?: string }): Argument {
    if (!parts) return { text: value ?? '' };
    const expanded = parts.map((part): Argument => {
      switch (part.type) {
        case 'DoubleQuoted':
        case 'LocaleString':
          return this.#expand(part);
        case 'SimpleExpansion':
        case 'ParameterExpansion': {
          const known = this.#variables.get(/\w+/.exec(part.text)?.[0] ?? '');
          return known && /^\$\{?\w+\}?$/.test(part.text) && this.#spend(known.text)
            ? known
            : {
                text: part.text,
                unknown: known?.unknown ?? (/\$\(|`/.test(part.text) ? 'output' : 'variable'),
              };
        }
        case 'CommandExpansion':
        case 'ProcessSubstitution':
          if (PRINTS_A_LABEL.test(part.text)) return { text: '$(label)', unknown: 'variable' };
          return { text: '$OUTPUT', unknown: 'output' };
        default:
          return { text: 'value' in part ? part.value : part.text };
      }
    });
    const unknown =
      expanded.find((each) => each.unknown === 'output') ?? expanded.find((each) => each.unknown);
    return { text: expanded.map(({ text }) => text).join(''), unknown: unknown?.unknown };
  }
}

function spelledInput(redirect: Redirection): string | undefined {
  if (redirect.type === 'HereDoc') return redirect.body.text;
  return redirect.type === 'HereString' ? redirect.target?.value : undefined;
}

import { existsSync } from 'node:fs';
import { projectsFolder } from '@thinkspan/claude-code/read';
import { journalRoot, thinkspanHome } from '@thinkspan/exporter/home';
import { UsageError } from '@thinkspan/helpers';

/** The paths to read: those that were named, the journal if asked for, or else Claude Code's projects. */
export function choosePaths(named: string[], { journal }: { journal?: boolean }): string[] {
  if (journal) return [...named, journalRoot(thinkspanHome(process.env))];
  if (named.length > 0) return named;
  const projects = projectsFolder(process.env);
  if (existsSync(projects)) return [projects];
  throw new UsageError(
    `Found no Claude Code transcripts: ${projects} does not exist. Name a path, set CLAUDE_CONFIG_DIR, or use --journal for your own apps' spans.`,
  );
}

import { isMainThread } from 'node:worker_threads';

// Preloaded into a command, to print the most memory that its process ever held.
if (isMainThread)
  process.on('exit', () => {
    console.error(`peak ${String(process.resourceUsage().maxRSS * 1024)}`);
  });

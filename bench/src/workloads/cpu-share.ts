// Preloaded into a command. From a SIGUSR2 to a SIGINT, it measures the share of a core that the process takes.
process.once('SIGUSR2', () => {
  const [before, started] = [process.cpuUsage(), performance.now()];
  // Ahead of the command's own listener, so that the work of stopping is left out.
  process.prependOnceListener('SIGINT', () => {
    const { user, system } = process.cpuUsage(before);
    console.error(`share ${String((user + system) / 1000 / (performance.now() - started))}`);
  });
});

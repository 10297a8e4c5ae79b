// Preloaded into a server, to answer each message with what its process has used.

process.on('message', () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  process.send?.({
    cpuUs: userCPUTime + systemCPUTime,
    peakBytes: maxRSS * 1024,
    bytes: process.memoryUsage.rss(),
  });
});
process.channel?.unref();

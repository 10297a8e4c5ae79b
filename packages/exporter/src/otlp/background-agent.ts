import type { Agent } from 'node:http';
import { Socket } from 'node:net';

/** A socket that is still connecting holds the process open even when it is unreferenced. */
export const CONNECT_LIMIT_MS = 1500;

/** Changes an agent so that its requests do not keep the process from exiting. */
export function inBackground(agent: Agent): Agent {
  const createConnection = agent.createConnection.bind(agent);
  const reuseSocket = agent.reuseSocket.bind(agent);
  agent.createConnection = (...args) => {
    const socket = (createConnection(...args) as Socket).unref();
    setTimeout(() => {
      // After a busy stretch timers run before sockets are polled, so give that poll its turn.
      setImmediate(() => {
        if (socket.connecting) socket.destroy(new Error('could not connect in time'));
      });
    }, CONNECT_LIMIT_MS).unref();
    return socket;
  };
  agent.reuseSocket = (socket, request) => {
    reuseSocket(socket, request);
    if (socket instanceof Socket) socket.unref();
  };
  return agent;
}

import { hostname, userInfo } from 'node:os';
import { resourceFromAttributes, type Resource } from '@opentelemetry/resources';
import { SEMCONV, type Settings } from '@thinkspan/core';
import { attempt } from '@thinkspan/helpers';

/** The names of this user and machine, where they are to be recorded. */
export function identityResource({ recordsIdentity }: Settings): Resource | null {
  if (!recordsIdentity) return null;
  // In a container, a user can have no name.
  const user = attempt(() => userInfo().username);
  return resourceFromAttributes({
    ...(user && { [SEMCONV.USER_NAME]: user }),
    [SEMCONV.HOST_NAME]: hostname(),
  });
}

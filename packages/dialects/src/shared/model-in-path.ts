import { asName } from '@thinkspan/helpers';

const MODEL_IN_PATH = /\/model\/(.+)\/[\w-]+$|\/(?:models|tunedModels|endpoints)\/([^/]+):\w+$/;

/** Bedrock and Google name the model in the path, and not in the body. */
export function modelInPath(path: string): string | undefined {
  const [, ofBedrock, ofGoogle] = MODEL_IN_PATH.exec(path) ?? [];
  // Ids are ASCII, and `decodeURIComponent` would throw on a stray percent sign.
  return asName((ofBedrock ?? ofGoogle)?.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent));
}

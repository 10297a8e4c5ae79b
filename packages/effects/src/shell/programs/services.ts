// Containers, clusters and clouds.

import { hostOf } from '../../findings.js';
import { addPaths, type Invocation, type Program, type Programs } from '../invocation.js';

const REHEARSALS = '--dry-run --dryrun --local --help';
const LOOKS: Program = {
  effect: 'read',
  options: { '--outfile --output-dir --output-directory --file': 'write', '--post-renderer': 'run' },
};
/** Settings and add-ons of the program itself. */
const ON_THIS_MACHINE: Program = {
  effect: 'run',
  subcommands: { 'get list ls show view get-value': 'read' },
};

/** The verbs that clouds' programs share. */
const VERBS: Programs = {
  'get list ls describe show view read tail info head lookup whoami inspect diff validate filter': LOOKS,
  'get-credentials update-kubeconfig get-object get-job-output get-export': 'write',
  'start-query stop-query start-live-tail': 'run',
  [`create update put set add apply deploy up publish push release modify patch import attach detach associate tag enable disable start
    stop restart reboot resize scale run invoke send register promote rollback restore change authorize revoke cancel install upgrade mb
    suspend resume pause untag disassociate`]: { effect: 'publish', rehearsesWith: REHEARSALS },
  'delete remove rm rb destroy terminate purge deregister uninstall reset': {
    effect: 'destroy',
    rehearsesWith: REHEARSALS,
  },
  'cp copy sync mv rsync move': {
    effect: 'write',
    rehearsesWith: REHEARSALS,
    options: { '--delete': 'destroy' },
    valued: '--exclude --include --acl --profile --region',
    also: judgeCopy,
  },
  'ssh scp upload': 'send',
};

/** `logs` looks, but `logs delete` does not. */
const VERB_OR_GROUP: Program = {
  effect: 'read',
  beyond: [0, 'run'],
  verbComesLater: true,
  subcommands: VERBS,
};

const cloud = (valued = '', more: Programs = {}): Program => ({
  effect: 'run',
  verbComesLater: true,
  valued,
  subcommands: { ...VERBS, 'log logs status query scan history': VERB_OR_GROUP, ...more },
});

/** Its first word names a product, even if that is `run`, `logs` or `deploy`. */
const largeCloud = (valued: string, local: string): Program => ({
  effect: 'run',
  valued,
  subcommands: { [local]: ON_THIS_MACHINE, 'info version': 'read' },
  afterProduct: cloud(valued),
});

const GCLOUD = largeCloud('--project --region --zone --format', 'config components auth');

const CONTAINER_VERBS: Programs = {
  'ps ls list images logs inspect stats top port history version info df': 'read',
  config: { effect: 'read', beyond: [0, 'run'], options: { '-o --output': 'write' } },
  'pull search': 'fetch',
  'start stop restart kill pause tag create cp': 'write',
  'run up': 'run',
  build: { effect: 'run', options: { '--push': 'publish' } },
  exec: { effect: 'run', valued: '-e -u -w --env --user --workdir', wrapsAfter: 1 },
  down: { effect: 'write', options: { '-v --volumes --rmi': 'destroy' } },
  push: 'publish',
  // A container or an image is made again with one command. A volume is not.
  'rm rmi remove prune': { effect: 'write', options: { '-v --volumes': 'destroy' } },
};
const CONTAINERS: Program = {
  effect: 'run',
  valued: '-f -p -H --file --project-name --profile --context --env-file',
  subcommands: CONTAINER_VERBS,
};
const CHANGES_CLUSTER: Program = { effect: 'publish', looksWith: '--dry-run' };

export const SERVICES: Programs = {
  'docker podman docker-compose': {
    ...CONTAINERS,
    subcommands: {
      ...CONTAINER_VERBS,
      'compose container image network buildx builder': CONTAINERS,
      'volume system': { ...CONTAINERS, subcommands: { ...CONTAINER_VERBS, 'rm remove prune': 'destroy' } },
    },
  },
  'kubectl oc': {
    effect: 'run',
    valued: '-n --namespace --context --kubeconfig',
    // That file can name a program to run.
    options: { '--kubeconfig': 'run' },
    subcommands: {
      'get describe logs top explain version diff events cluster-info api-resources wait': LOOKS,
      cp: {
        effect: 'write',
        valued: '-n -c',
        also: ({ operands, found }) => {
          if (operands.at(-1)?.text.includes(':')) found.add('publish');
        },
      },
      config: { effect: 'write', subcommands: { 'view current-context get-contexts': 'read' } },
      rollout: { effect: 'publish', subcommands: { 'status history': 'read' } },
      'apply create replace patch edit scale set label annotate expose run cordon uncordon drain taint autoscale':
        CHANGES_CLUSTER,
      delete: { ...CHANGES_CLUSTER, effect: 'destroy' },
      exec: {
        effect: 'run',
        also: (invocation) => {
          invocation.runs(
            invocation.all.slice(invocation.all.findIndex(({ text }) => text === '--') + 1 || Infinity),
          );
        },
      },
    },
  },
  helm: {
    ...cloud('-n --namespace --kube-context', {
      'template lint version status history': LOOKS,
      'search pull': 'fetch',
      'repo dependency plugin create': 'run',
    }),
  },
  'terraform tofu terragrunt': {
    effect: 'run',
    hasWordOptions: true,
    subcommands: {
      'show output version validate': 'read',
      'init plan': 'run',
      fmt: { effect: 'write', looksWith: '-check' },
      state: { effect: 'publish', subcommands: { 'list show pull': 'read', rm: 'destroy' } },
      'apply import taint': { effect: 'publish', hasWordOptions: true, options: { '-destroy': 'destroy' } },
      destroy: { effect: 'destroy', hasWordOptions: true, looksWith: '-help' },
    },
  },
  aws: largeCloud('--profile --region --output --endpoint-url --query', 'configure'),
  gcloud: { ...GCLOUD, subcommands: { ...GCLOUD.subcommands, 'alpha beta': GCLOUD } },
  az: largeCloud('--subscription', 'account config extension bicep'),
  'gsutil rclone doctl cdk serverless wrangler netlify fly flyctl firebase heroku stripe': cloud(),
  pulumi: cloud('', { 'config plugin install': ON_THIS_MACHINE }),
  sam: cloud('', { local: 'run' }),
  railway: cloud('', { run: { effect: 'run', wrapsAfter: 0 } }),
  supabase: cloud('', {
    'start stop': 'run',
    // Unless it is pointed at another, it resets the database for development.
    reset: { effect: 'run', options: { '--linked --db-url': 'destroy' } },
  }),
  // With no subcommand, it deploys.
  vercel: {
    ...cloud('', { 'dev build pull link login logout switch init help teams': 'run' }),
    effect: 'publish',
  },
  'ansible-playbook': { effect: 'publish', looksWith: '--syntax-check --list-hosts --list-tasks' },
};

function judgeCopy(invocation: Invocation): void {
  const { operands, found } = invocation;
  for (const [at, operand] of operands.entries())
    if (/^[\w-]+:/.test(operand.text)) found.reach(hostOf(operand.text), at > 0 ? 'send' : 'fetch');
    else if (operand.unknown) found.add('run');
    else addPaths(found, [operand]);
}

// Containers, clusters and clouds.

import { hostOf } from '../../findings.js';
import { hasOption, type Invocation, type Program, type Programs } from '../invocation.js';

/** The verbs that clouds' programs share. */
const VERBS: Programs = {
  'get list ls describe show view read logs log tail status info head lookup query scan whoami inspect history diff validate':
    'read',
  [`create update put set add apply deploy up publish push release modify patch import attach detach associate tag enable disable start
    stop restart reboot resize scale run invoke send register promote rollback restore change authorize revoke cancel install upgrade mb`]:
    'publish',
  'delete remove rm rb destroy terminate purge deregister uninstall reset': 'destroy',
  'cp copy sync mv rsync move': {
    effect: 'write',
    options: { '--delete': 'destroy' },
    valued: '--exclude --include --acl --profile --region',
    also: judgeCopy,
  },
  'ssh scp upload': 'send',
};

const cloud = (valued = '', more: Programs = {}): Program => ({
  effect: 'run',
  verbComesLater: true,
  valued,
  subcommands: { ...VERBS, ...more },
});

const CONTAINER_VERBS: Programs = {
  'ps ls list images logs inspect stats top port history version info df config': 'read',
  'pull search': 'fetch',
  'start stop restart kill pause tag create cp': 'write',
  'run up': 'run',
  build: { effect: 'run', options: { '--push': 'publish' } },
  exec: { effect: 'run', valued: '-e -u -w --env --user --workdir', wrapsAfter: 1 },
  down: { effect: 'write', options: { '-v --volumes --rmi': 'destroy' } },
  push: 'publish',
  'rm rmi remove prune': 'destroy',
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
      'compose container image volume network system buildx builder': CONTAINERS,
    },
  },
  'kubectl oc': {
    effect: 'run',
    valued: '-n --namespace --context --kubeconfig',
    subcommands: {
      'get describe logs top explain version diff events cluster-info api-resources wait': 'read',
      config: { effect: 'write', subcommands: { 'view current-context get-contexts': 'read' } },
      rollout: { effect: 'publish', subcommands: { 'status history': 'read' } },
      'apply create replace patch edit scale set label annotate expose run cordon uncordon drain taint autoscale cp':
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
      'template lint version': 'read',
      'search pull': 'fetch',
      'repo dependency': 'run',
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
      destroy: 'destroy',
    },
  },
  aws: cloud('--profile --region --output --endpoint-url --query'),
  // Here `run` and `deploy` also name products.
  gcloud: cloud('--project --region --zone --format', { run: cloud('--project --region') }),
  'az gsutil rclone doctl pulumi cdk sam serverless wrangler netlify fly flyctl firebase heroku railway stripe supabase':
    cloud(),
  vercel: { ...cloud('', { 'dev build pull link login': 'run' }), effect: 'publish' },
  'ansible-playbook': { effect: 'publish', looksWith: '--syntax-check --list-hosts --list-tasks' },
};

function judgeCopy(invocation: Invocation): void {
  const { operands, found } = invocation;
  if (hasOption(invocation, '--dryrun --dry-run')) return;
  for (const [at, { text, unknown }] of operands.entries())
    if (/^[\w-]+:/.test(text)) found.reach(hostOf(text), at > 0 ? 'send' : 'fetch');
    else if (unknown) found.add('run');
    else found.addPath(text);
}

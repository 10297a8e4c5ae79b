// Shell commands as a coding agent writes them: most only look, many are pipelines, and few come twice.

const COMMANDS = [
  "sed -n '#,240p' src/orders/step#.ts",
  "nl -ba src/orders/step#.ts | sed -n '1,90p'",
  'rg -n "loadItems|retry#" src test | head -n 80',
  `grep -rn 'name#\\|total' --include='*.ts' src | grep -v '\\.test\\.ts' | head -20`,
  'ls -la src/part# 2>/dev/null || echo "No such folder"',
  "find . -name 'step#*' -not -path './node_modules/*' | xargs wc -l",
  'git status --short',
  'git diff HEAD~# -- src | head -200',
  'git log --oneline -# && git branch --show-current',
  'cd /srv/shop/part# && npm test 2>&1 | tail -25',
  'CI=1 npx vitest run test/step#.test.ts',
  'cd /srv/shop && cargo check -p part# 2>&1 | tail -10',
  'go test ./part#/... -count=1 -timeout=180s',
  `python3 - <<'EOF'\nimport json\nitems = json.load(open("items/#.json"))\nprint(len(items))\nEOF`,
  'for file in src/part#/*.ts; do echo "== $file"; head -5 "$file"; done',
  'mkdir -p build/# && cp src/step#.ts build/#/',
  `git add -A && git commit -m "$(cat <<'EOF'\nCheck item # before loading it\n\nA missing item stopped the whole run.\nEOF\n)"`,
  "gh pr view # --json title,reviews | jq '.reviews[] | .state'",
  "curl -sS -H 'Accept: application/json' https://example.com/items/# | head -c 512",
  'git push -u origin fix-#',
  'rm -rf build/# && npm run build',
];

export const shellCommand = (count: number) =>
  (COMMANDS[count % COMMANDS.length] ?? '').replaceAll('#', String(count));

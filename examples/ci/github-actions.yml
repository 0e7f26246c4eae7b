# Copy to .github/workflows/opera.yml. README.md beside this file says what to set up.
name: opera

on:
  pull_request:
  push:
    branches: [main]
  # Run it by hand to resume after a cancel or a failure.
  workflow_dispatch:

permissions:
  contents: read

env:
  OPERA_STATE_URL: ${{ secrets.OPERA_STATE_URL }}
  OPERA_PASSPHRASE: ${{ secrets.OPERA_PASSPHRASE }}
  OPERA_DEPLOYMENT: production
  OPERA_WORKERS: "4"

jobs:
  plan:
    # A pull request from a fork gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm install --global ./vendor/opera-ts-*.tgz
      - run: opera validate service.yaml
      - run: opera plan --format markdown --output plan.md service.yaml
      - run: gh pr comment "$NUMBER" --body-file plan.md
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}

  update:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    concurrency: opera-production
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm install --global ./vendor/opera-ts-*.tgz
      - run: pipx install ansible-core
      # This also finishes an interrupted run. With exec, a cancel's signal reaches opera and not only the shell.
      - run: exec opera update --lock-timeout 10m service.yaml
      - run: opera outputs

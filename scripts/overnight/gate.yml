# A GitHub Actions job that judges each pull request against the nightly run. Copy it to .github/workflows/.
#
# It runs on the machine that has the nightly folder, which it only reads. On any other machine, fetch a copy of that
# folder first: summary.json, results.jsonl and store.db are enough. premisa must be on PATH.
name: gate
on: pull_request

jobs:
  gate:
    runs-on: self-hosted
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Judge the change
        # Naming the shell turns on pipefail, so that the job fails with premisa's exit status.
        shell: bash
        run: premisa gate --library library.p --baseline /srv/premisa/nightly | tee -a "$GITHUB_STEP_SUMMARY"

name: Astra gate
description: Fails when an Astra pentest project has blocking issues. An independent client, not made by Astra.
inputs:
  project:
    description: Id or name of the project. By default ASTRA_PROJECT_ID, or that of .astra.yml.
    default: ''
  fail-on:
    description: The lowest severity that blocks. By default that of .astra.yml, or critical.
    default: ''
  scan:
    description: Start a lightning, emerging_threat or full scan first, and wait for it.
    default: ''
  args:
    description: More flags for astra gate, with spaces between. Quotes are not read.
    default: ''
  policy-branch:
    description: The branch whose .astra.yml and baseline file count.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  comment:
    description: Keep a comment with the report on the pull request. Needs the permission pull-requests write.
    default: 'false'
  sarif:
    description: Upload the issues to code scanning. Needs security-events write, and a paid plan if the repository is private.
    default: 'false'
  token:
    description: The token for the comment.
    default: ${{ github.token }}
outputs:
  verdict:
    description: pass, fail or inconclusive
    value: ${{ steps.gate.outputs.verdict }}
  complete:
    description: true when nothing was in doubt
    value: ${{ steps.gate.outputs.complete }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      # No dependency's install script may see the job's secrets, and the gate needs no type declarations.
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
        node_modules/.bin/tsup --silent
    - id: gate
      shell: bash
      env:
        GATE_PROJECT: ${{ inputs.project }}
        GATE_FAIL_ON: ${{ inputs.fail-on }}
        GATE_SCAN: ${{ inputs.scan }}
        GATE_ARGS: ${{ inputs.args }}
        GATE_BRANCH: ${{ inputs.policy-branch }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/astra.XXXXXX")
        echo "reports=$reports" >> "$GITHUB_OUTPUT"
        fetch=(fetch --quiet --no-tags)
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch+=(--depth=1); fi
        git "${fetch[@]}" origin "refs/heads/$GATE_BRANCH"
        read -r -d '' -a flags <<< "$GATE_ARGS" || true
        flags+=(--config-from FETCH_HEAD --report "markdown=$reports/gate.md" --report "sarif-unexcused=$reports/gate.sarif")
        if [ -n "$GATE_PROJECT" ]; then flags+=("--project=$GATE_PROJECT"); fi
        if [ -n "$GATE_FAIL_ON" ]; then flags+=("--fail-on=$GATE_FAIL_ON"); fi
        if [ -n "$GATE_SCAN" ]; then flags+=("--scan=$GATE_SCAN"); fi
        node "$GITHUB_ACTION_PATH/bin/astra.js" gate "${flags[@]}"
    - id: comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request && steps.gate.outputs.verdict }}
      # A comment that cannot be written must not change the verdict.
      continue-on-error: true
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GATE_PULL: ${{ github.event.pull_request.number }}
        GATE_PROJECT: ${{ inputs.project }}
        GATE_REPORTS: ${{ steps.gate.outputs.reports }}
      run: |
        GATE_MARK="<!-- astra-gate $(printf %s "$GITHUB_JOB $GATE_PROJECT" | git hash-object --stdin) -->"
        export GATE_MARK
        # GitHub takes 65,536 characters. The verdict comes first.
        { echo "$GATE_MARK"; LC_ALL=C awk '(size += length + 1) > 60000 { print "\nThe rest is in the step summary."; exit } 1' "$GATE_REPORTS/gate.md"; } > "$GATE_REPORTS/comment.md"
        issues="repos/$GITHUB_REPOSITORY/issues"
        earlier=$(gh api --paginate "$issues/$GATE_PULL/comments" --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.GATE_MARK))) | .id')
        if [ -n "$earlier" ]; then
          gh api --silent --method PATCH "$issues/comments/${earlier%%$'\n'*}" --field "body=@$GATE_REPORTS/comment.md"
        else
          gh api --silent --method POST "$issues/$GATE_PULL/comments" --field "body=@$GATE_REPORTS/comment.md"
        fi
    # GitHub closes the alerts that an upload lacks, so a partial report is not sent.
    - if: ${{ !cancelled() && inputs.sarif == 'true' && steps.gate.outputs.complete == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.reports }}/gate.sarif

# The Astra gate as steps for Azure Pipelines. docs/ci.md lists the variables that it needs.
parameters:
  - name: package
    type: string
  - name: args
    type: string
    default: ''
  - name: defaultBranch
    type: string
    default: main
  # Azure gives a script no secret variable unless it is named here.
  - name: env
    type: object
    default: {}
steps:
  - checkout: self
    persistCredentials: 'true'
  - bash: npm_config_allow_git=all npm install --global --install-links "$GATE_PACKAGE"
    displayName: Install astra
    env:
      GATE_PACKAGE: ${{ parameters.package }}
  - bash: |
      set -euo pipefail
      branch=${SYSTEM_PULLREQUEST_TARGETBRANCH:-$GATE_BRANCH}
      git fetch --quiet --no-tags origin "refs/heads/${branch#refs/heads/}"
      read -r -d '' -a flags <<< "$GATE_ARGS" || true
      flags+=(--config-from FETCH_HEAD)
      astra-terminal gate "${flags[@]}"
    displayName: Astra gate
    env:
      GATE_ARGS: ${{ parameters.args }}
      GATE_BRANCH: ${{ parameters.defaultBranch }}
      ${{ insert }}: ${{ parameters.env }}

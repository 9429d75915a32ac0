# The Astra gate as a GitLab job, for `include: remote`. docs/ci.md lists the variables that it needs.
astra-gate:
  image: node:22
  timeout: 30m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - npm_config_allow_git=all npm install --global --install-links "$ASTRA_PACKAGE"
  script:
    - git fetch --quiet --no-tags origin "refs/heads/${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
    - read -r -d '' -a flags <<< "${ASTRA_GATE_ARGS:-}" || true
    - astra-terminal gate "${flags[@]}" --config-from FETCH_HEAD --report codequality=astra-quality.json --report markdown=astra.md
  artifacts:
    when: always
    access: developer
    paths: [astra.md]
    reports:
      codequality: astra-quality.json

# Copy to .gitlab-ci.yml. README.md beside this file says what to set up.
variables:
  OPERA_DEPLOYMENT: production
  OPERA_WORKERS: "4"

default:
  image: node:20-bookworm
  before_script:
    - npm install --global ./vendor/opera-ts-*.tgz

plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - opera validate service.yaml
    - opera plan --format markdown --output plan.md service.yaml
    - >-
      curl --fail --silent --show-error --header "PRIVATE-TOKEN: $COMMENT_TOKEN" --data-urlencode body@plan.md
      "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"

# Retry this job to resume after a cancel or a failure.
update:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: opera-production
  script:
    - apt-get update && apt-get install --yes --no-install-recommends ansible-core openssh-client
    - opera update --lock-timeout 10m service.yaml
    - opera outputs

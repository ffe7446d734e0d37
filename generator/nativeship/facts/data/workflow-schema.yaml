# A JSON Schema for custom jobs and steps, as GitHub reads them. Sources:
#   https://docs.github.com/en/actions/reference/workflows-and-actions/workflow-syntax
#   https://github.com/actions/languageservices (workflow-parser 0.3.61)
# `title` says what a value must be, for messages.
# `x-contexts` lists the contexts that expressions may use in a value, and in all that it holds.
# plan/job_faults.py checks `needs`, and which keys go together.
$schema: https://json-schema.org/draft/2020-12/schema

$defs:
  # GitHub turns any scalar into text where it expects text.
  text: &text {title: text, type: [string, number, boolean, "null"]}
  name: &name {title: a name, type: [string, number, boolean], minLength: 1}
  number: &number {title: a number or an expression, type: [number, string], pattern: &expression '\$\{\{'}
  boolean: &boolean {title: "`true`, `false` or an expression", type: [boolean, string], pattern: *expression}
  mapping: &mapping {title: a mapping or an expression, type: [object, string], pattern: *expression}
  list: &list {title: a list or an expression, type: [array, string], pattern: *expression}
  record: &record {<<: *mapping, additionalProperties: false}
  texts: &texts {<<: *mapping, additionalProperties: *text}
  names: &names {<<: *list, items: *name}
  name-or-record: &name-or-record {title: a name or a mapping, type: [string, number, object], additionalProperties: false}

  contexts:
    $defs:
      none: &no-contexts {x-contexts: []}
      run: &run-contexts {x-contexts: [github, inputs, vars, needs]}
      job: &job-contexts {x-contexts: [github, inputs, vars, needs, strategy, matrix]}
      secrets: &secret-contexts {x-contexts: [github, inputs, vars, needs, strategy, matrix, secrets]}
      public: &public-contexts {x-contexts: [github, inputs, vars, needs, strategy, matrix, steps, job, runner, env]}
      all: &all-contexts {x-contexts: [github, inputs, vars, needs, strategy, matrix, steps, job, runner, env, secrets]}

  step:
    <<: *all-contexts
    additionalProperties: false
    properties:
      id:
        <<: *no-contexts
        title: an id of up to 99 letters, digits, `-` and `_` that starts with a letter
        type: [string, boolean]
        pattern: ^(?!__)[A-Za-z_][A-Za-z0-9_-]{0,98}$
      name: *text
      if: {<<: [*text, *public-contexts]}
      run: *text
      shell: {<<: [*name, *no-contexts]}
      working-directory: *text
      uses:
        <<: *no-contexts
        title: "`OWNER/REPOSITORY@REF`, `./FOLDER` or `docker://IMAGE`"
        type: string
        pattern: ^(docker://.|[.$][/\\]|[^@/\\]+[/\\][^@]+@[^@]+$)
      with: *texts
      env: *texts
      continue-on-error: *boolean
      timeout-minutes: *number
      background: {title: "`true` or `false`", type: boolean}
    dependentSchemas:
      run: {propertyNames: {title: a step with `run`, not: {const: with}}}
      uses: {propertyNames: {title: a step with `uses`, not: {enum: [shell, working-directory]}}}

  container: &container
    <<: *name-or-record
    type: [string, object, "null"]
    properties: &container-keys
      image: *name
      options: *text
      env: {<<: [*texts, *all-contexts]}
      ports: *names
      volumes: *names
      credentials: {<<: [*record, *all-contexts], properties: {username: *name, password: *name}}

  job:
    <<: *job-contexts
    properties:
      name: *text
      if: {<<: [*text, *run-contexts]}
      runs-on:
        title: a label, a list of labels or a mapping
        type: [string, array, object]
        minLength: 1
        items: *name
        additionalProperties: false
        properties:
          group: *name
          labels: {title: a label or a list of labels, type: [string, array], items: *name}
      permissions:
        title: a mapping, `read-all` or `write-all`
        type: [object, string]
        pattern: ^(read|write)-all$
        additionalProperties: false
        properties:
          actions: &access {enum: [read, write, none]}
          artifact-metadata: *access
          attestations: *access
          checks: *access
          code-quality: *access
          contents: *access
          copilot-requests: &write-only {enum: [write, none]}
          deployments: *access
          discussions: *access
          drives: *access
          id-token: *write-only
          issues: *access
          models: &read-only {enum: [read, none]}
          packages: *access
          pages: *access
          pull-requests: *access
          repository-projects: *access
          security-events: *access
          statuses: *access
          vulnerability-alerts: *read-only
      environment:
        <<: *name-or-record
        required: [name]
        properties: {name: *text, url: {<<: [*text, *public-contexts]}, deployment: *boolean}
      concurrency:
        <<: *name-or-record
        required: [group]
        properties: {group: *name, cancel-in-progress: *boolean, queue: {enum: [single, max]}}
      outputs: {<<: *all-contexts, title: a mapping, type: object, additionalProperties: *text}
      env: {<<: [*texts, *secret-contexts]}
      defaults:
        title: a mapping
        type: object
        additionalProperties: false
        properties:
          run:
            <<: *record
            x-contexts: [github, inputs, vars, needs, strategy, matrix, env]
            properties: {shell: *name, working-directory: *name}
      timeout-minutes: *number
      continue-on-error: *boolean
      strategy:
        <<: [*record, *run-contexts]
        properties:
          fail-fast: *boolean
          max-parallel: *number
          matrix:
            <<: *mapping
            properties:
              include: &rows {<<: *list, items: *mapping}
              exclude: *rows
            additionalProperties: *list
      container: *container
      services:
        <<: *mapping
        additionalProperties:
          <<: *name-or-record
          properties: {<<: *container-keys, entrypoint: *text, command: *text}
      uses:
        <<: *no-contexts
        title: "`./.github/workflows/FILE.yml` or `OWNER/REPOSITORY/.github/workflows/FILE.yml@REF`"
        type: string
        pattern: ^([.$]/[^@]+\.ya?ml|[^@/.][^@/]*/[^@/]+/[^@]+\.ya?ml@.+)$
      with: {title: a mapping, type: object, additionalProperties: *text}
      secrets:
        <<: *secret-contexts
        title: a mapping or `inherit`
        type: [object, string]
        pattern: ^inherit$
        additionalProperties: *text

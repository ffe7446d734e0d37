# A type says which files it takes, and what a publishing job needs beside the registry's credentials.
types:
  maven: {takes: [maven]}
  central: {takes: [maven], release-secrets: [GPG_PRIVATE_KEY, GPG_PASSPHRASE]}
  pypi: {takes: [python]}
  github: {takes: [maven, python, download]}
  pages: {takes: [python]}
  local: {takes: [maven, python, download]}
# `token: github` means the workflow's own GITHUB_TOKEN in place of <NAME>_USERNAME and <NAME>_PASSWORD.
builtin:
  central: {type: central}
  pypi: {type: pypi, permissions: [id-token]}
  testpypi: {type: pypi, permissions: [id-token]}
  github: {type: github, token: github, permissions: [contents]}
  github-packages: {type: maven, token: github, permissions: [packages]}
  pages: {type: pages, token: github, permissions: [contents]}
  local: {type: local, token: none}

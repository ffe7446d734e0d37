# A type says which files it takes, and what a publishing job needs beside the registry's credentials.
# `parallel` is how many uploads run at once; `largest` is the size limit of one upload in MiB.
types:
  maven: {takes: [maven], parallel: 16}
  central:
    takes: [maven]
    parallel: 8
    largest: 1024
    release-secrets: [GPG_PRIVATE_KEY, GPG_PASSPHRASE]
  pypi: {takes: [python], parallel: 5, largest: 100}
  github: {takes: [maven, python, download], parallel: 4, largest: 2048}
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

# Per organisation and month, on a three-month average. Signatures and checksums count.
central-allowance: {megabytes: 80, files: 1000, releases: 7}
central-pom-elements: [name, description, url, licenses/license, developers/developer, scm]

github-limits: {assets: 1000, writes-per-minute: 80}

# The platform tags that PyPI takes, as regular expressions. From `_valid_platform_tag` in
# https://github.com/pypi/warehouse/blob/main/warehouse/forklift/legacy.py
pypi-platforms:
  - any|win32|win_(amd64|arm64|ia64)|linux_armv[67]l|ios_.+|pyemscripten_.+
  - android_\d+_(armeabi_v7a|arm64_v8a|x86|x86_64)
  - (many|musl)linux_\d+_\d+_(x86_64|i686|aarch64|armv7l|ppc64le|s390x|riscv64)
  - manylinux_\d+_\d+_ppc64|manylinux(1|2010|2014)_.+
  - macosx_(10_\d+|1[1-5]_0|26_0)_.+

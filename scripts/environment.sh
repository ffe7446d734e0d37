# Sourced by the scripts beside it: go to the repository's root, and enter .venv with these extras installed.
enter_environment() {
  cd "$(dirname "$0")/.." || exit
  [ -x .venv/bin/python ] || python3 -m venv .venv
  if ! cmp -s pyproject.toml ".venv/installed-$1"; then
    .venv/bin/python -m pip install --quiet --editable ".[$1]"
    cp pyproject.toml ".venv/installed-$1"
  fi
  # An editable install leaves the sources uncompiled, which every command would pay for.
  .venv/bin/python -m compileall -q generator
  PATH="$PWD/.venv/bin:$PATH"
}

name: Wheels
on:
  push:
    branches: [main]
    tags: [v*]
  pull_request:
jobs:
  build-wheels:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v7
      - uses: pypa/cibuildwheel@v3
      - uses: actions/upload-artifact@v7
        with:
          name: cibw-${{ matrix.os }}
          path: wheelhouse/*.whl
          if-no-files-found: error
  build-android:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: pipx run cibuildwheel --platform android --output-dir out
      - uses: actions/upload-artifact@v7
        with:
          name: cibw-android
          path: out
          if-no-files-found: error
  build-sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v7
        with:
          name: cibw-sdist
          path: dist/*.tar.gz
          if-no-files-found: error
  publish-nightly:
    if: github.ref == 'refs/heads/main'
    needs: [build-wheels, build-android, build-sdist]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: cibw-*
          path: wheels
      - run: pipx run twine upload --repository nightly wheels/*/*
  publish-release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [build-wheels, build-android, build-sdist]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: cibw-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1

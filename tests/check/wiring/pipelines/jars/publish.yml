name: Publish
on:
  push:
    branches: [main]
    tags: [v*]
  pull_request:
env:
  NATIVES: src/main/resources/com/example/tone
jobs:
  build-linux:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        arch: [x86_64, aarch64]
    steps:
      - uses: actions/checkout@v7
      - run: ./build.sh -DOS_NAME=Linux -DOS_ARCH=${{ matrix.arch }}
      - uses: actions/upload-artifact@v7
        with:
          name: linux-${{ matrix.arch }}-libraries
          path: ${{ env.NATIVES }}
          if-no-files-found: error
  build-macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v7
      - run: ./build.sh -DTONE_METAL=ON
      - uses: actions/upload-artifact@v7
        with:
          name: macos-aarch64-libraries
          path: ${{ env.NATIVES }}
          if-no-files-found: error
  build-linux-cuda:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: ./build.sh -DTONE_CUDA=ON
      - uses: actions/upload-artifact@v7
        with:
          name: linux-libraries-cuda
          path: src/main/resources_cuda/com/example/tone
          if-no-files-found: error
  build-android-opencl:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: |
          ./build.sh -DANDROID_ABI=arm64-v8a -DTONE_OPENCL=ON
          mkdir -p staging
          cp build/libtone.so staging/
      - uses: actions/upload-artifact@v7
        with:
          name: android-libraries-opencl
          path: staging
          if-no-files-found: error
  test:
    needs: [build-linux]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: {name: linux-x86_64-libraries, path: "${{ env.NATIVES }}"}
      - run: mvn -B test
      - if: failure()
        uses: actions/upload-artifact@v7
        with: {name: crash-logs, path: hs_err_pid*.log}
  package:
    needs: [test, build-macos, build-linux-cuda, build-android-opencl]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: "*-libraries"
          merge-multiple: true
          path: ${{ github.workspace }}/src/main/resources/com/example/tone
      - uses: actions/download-artifact@v8
        with:
          name: linux-libraries-cuda
          path: src/main/resources_cuda/com/example/tone
      - uses: actions/download-artifact@v8
        with:
          name: android-libraries-opencl
          path: incoming
      - run: |
          mkdir -p natives/opencl/lib/arm64-v8a
          mv incoming/*.so natives/opencl/lib/arm64-v8a/
      - run: mvn -B -P cuda,opencl-android -DskipTests package
      - uses: actions/upload-artifact@v7
        with:
          name: jars
          path: target/*.jar
          if-no-files-found: error
  publish-snapshot:
    if: github.ref == 'refs/heads/main'
    needs: [package]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: "*-libraries"
          merge-multiple: true
          path: ${{ github.workspace }}/src/main/resources/com/example/tone
      - uses: actions/download-artifact@v8
        with:
          name: linux-libraries-cuda
          path: src/main/resources_cuda/com/example/tone
      - uses: actions/download-artifact@v8
        with:
          name: android-libraries-opencl
          path: natives/opencl/lib/arm64-v8a
      - uses: actions/setup-java@v5
      - run: mvn -B -P cuda,opencl-android -DskipTests deploy
  publish-release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [package]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: "*-libraries"
          merge-multiple: true
          path: ${{ github.workspace }}/src/main/resources/com/example/tone
      - uses: actions/download-artifact@v8
        with:
          name: linux-libraries-cuda
          path: src/main/resources_cuda/com/example/tone
      - uses: actions/download-artifact@v8
        with:
          name: android-libraries-opencl
          path: natives/opencl/lib/arm64-v8a
      - uses: actions/setup-java@v5
      - run: mvn -B -P sign,cuda,opencl-android -DskipTests deploy
  github-release:
    needs: [publish-release]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: jars
          path: assets
      - run: gh release create "$GITHUB_REF_NAME" assets/*.jar

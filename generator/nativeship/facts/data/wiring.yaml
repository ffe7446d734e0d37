# What the wiring analysis knows of commands, actions, Maven plugins and the words in names.
# Each value is a list of words. A command or action that is not listed is opaque: it may move any file.

commands:
  # They neither move nor make binaries.
  harmless: >-
    : [ [[ ] ]] apk apt apt-get awk base64 break brew cat chmod choco chown continue cut date df diff dir dnf du echo
    env exit false file free get-childitem get-content gpg gpg2 gpgconf grep head jq ldd ls lscpu md5sum mkdir new-item nm nproc
    objdump otool out-file printenv printf pwd read readelf return sed select-object select-string set sha1sum sha256sum sha512sum shasum
    shift shopt sleep sort stat strip sysctl tail tee test touch tr trap tree true ulimit umask uname uniq unset wc which
    write-error write-host write-output yum codesign basename dirname realpath join-path resolve-path test-path add-content
    set-content od dumpbin findstr xxd hexdump cmp comm paste type export local rustup ldconfig xcode-select wait whoami id hostname seq expr getconf cygpath venv
  # As an argument, one of these was meant to start a line.
  usual: ./gradlew ./mvnw cargo cd cmake cp mkdir mv mvn twine
  # They run the command that follows them.
  wrappers: bash sh pwsh powershell source . sudo time env nice exec command call xvfb-run uvx
  copy: cp copy copy-item xcopy rsync ln install ditto
  move: mv move move-item
  remove: rm del remove-item
  # A program, one of its arguments, and where the two publish.
  publishers:
    cargo publish: crates.io
    dotnet push: NuGet
    flit publish: PyPI
    gem push: RubyGems
    hatch publish: PyPI
    jreleaser deploy: Maven
    jreleaser full-release: Maven
    maturin publish: PyPI
    npm publish: npm
    nuget push: NuGet
    pdm publish: PyPI
    pnpm publish: npm
    poetry publish: PyPI
    sbt ci-release: Maven
    sbt publishSigned: Maven
    yarn publish: npm
  # A Gradle task publishes if its name starts with one of the first words, and has none of the second.
  gradle-publishing: artifactorypublish bintrayupload jreleaserdeploy jreleaserfullrelease mavencentraldeploy nmcppublish publish sonatypecentralupload uploadarchives
  gradle-not-publishing: local doc dryrun pages plugins

# Options whose value is the next word, in lower case.
valued-options:
  copy: -t --target-directory -destination -m --exclude --include -filter
  gh: -r --repo -t --title -n --notes -f --notes-file --target -p --pattern --dir
  gradle: -x --exclude-task -p --project-dir
  pypi: >-
    -r --repository --repository-url -u --username -p --password --config-file
    --index --publish-url --check-url --token --trusted-publishing

actions:
  # Globs of actions that leave the workspace's binaries alone and upload no artifact.
  harmless: >-
    */setup-* */*-setup */*-setup-* */*ccache* */*-toolchain */*import-gpg* */*maven-settings* */*free-disk-space* */harden-runner
    */*login* */*slack* */paths-filter */changed-files */get-cmake */gha-setup-* */msvc-dev-cmd */rust-cache */alls-green */wrapper-validation*
    */*changelog* */*release-notes*
    actions/attest* actions/create-github-app-token actions/configure-pages aws-actions/configure-aws-credentials codecov/* coverallsapp/*
    github/codeql-action/* gradle/actions/* jimver/cuda-toolkit sigstore/*
  # They may write files, but upload no artifact.
  builders: >-
    actions/* pypa/* uraimo/run-on-arch-action vmactions/* cross-platform-actions/*
    addnab/docker-run-action nick-fields/retry reactivecircus/android-emulator-runner lukka/* */*cmake* */install-* */*-install
  release-downloads: robinraju/release-downloader dsaltares/fetch-gh-release-asset
  # The commits of upload-artifact v3.0.0 and v3.1.3, for pins with no comment that gives the version.
  old-upload-commits: 6673cd052c4cd6fcf4b4e6e60ea986c889389535 a8a3f3ad30e3422c9c7b888a15615d19a852ae32
  # The input that lists the files which they attach to a GitHub release.
  releases:
    softprops/action-gh-release: files
    ncipollo/release-action: artifacts
    svenstaro/upload-release-action: file
    actions/upload-release-asset: asset_path
    marvinpinto/action-automatic-releases: files
    abutler/upload-release-assets: files

files:
  # The ends of the names of files that may name a folder of binaries, and of those that may load one.
  build: >-
    .bat .bazel .bzl .cfg .cjs .cmake .cmd .csproj .gradle .groovy .in .js .json .kts .mjs .mk .nuspec .properties .props .ps1 .py .rb
    .sbt .sh .targets .toml .xml .yaml .yml BUILD CMakeLists.txt Dockerfile Makefile Rakefile build.rs justfile
  jvm-build: .gradle .gradle.kts pom.xml
  jvm: .clj .groovy .java .kt .scala
  not-searched: .git .gradle .venv node_modules workflows

# Words in a build file which show that it may build for another system, or for another architecture of the runner's.
cross-compilers:
  any: zigbuild ziglang crossbuild xgo
  linux: dockcross linux-gnu-gcc linux-musl-gcc unknown-linux
  macos: osxcross o64-clang
  windows: dockcross jnigen w64-mingw32 xwin pc-windows-gnu
  universal: OSX_ARCHITECTURES lipo universal
  architectures: -arch OSX_ARCHITECTURES dockcross jnigen linux-gnu-g apple-darwin vcvars ARM64 GOARCH multiplatform universal2 archs

maven:
  followed-plugins: maven-jar-plugin maven-resources-plugin maven-compiler-plugin maven-clean-plugin
  # They neither make nor move binaries.
  harmless-plugins: >-
    animal-sniffer-maven-plugin apache-rat-plugin buildnumber-maven-plugin central-publishing-maven-plugin flatten-maven-plugin
    git-commit-id-maven-plugin jacoco-maven-plugin japicmp-maven-plugin license-maven-plugin maven-checkstyle-plugin maven-deploy-plugin
    maven-enforcer-plugin maven-failsafe-plugin maven-gpg-plugin maven-install-plugin maven-javadoc-plugin maven-pmd-plugin
    maven-release-plugin maven-site-plugin maven-source-plugin maven-surefire-plugin moditect-maven-plugin nexus-staging-maven-plugin
    spotbugs-maven-plugin spotless-maven-plugin versions-maven-plugin
  # Plugins whose executions may build, fetch or move binaries in ways that a POM does not show.
  opaque-plugins: antrun exec assembly dependency groovy gmaven cmake nar native hawtjni javacpp copy download wagon rust make
  # Parents from a repository that are known to leave resources and jars alone.
  plain-parents: oss-parent apache spring-boot-starter-parent

words:
  # A path's last segment with another extension may well be a folder, such as `com.example`.
  extensions: >-
    7z a aar apk appimage asc bz2 crate cs csv deb dll dmg dump dylib exe gz h hpp html jar jnilib json lib log md msi node nupkg pdb pdf png
    pom py pyi rb rpm rs sarif sha256 so tar tgz ts txt wasm whl xml xz yaml yml zip zst
  # Projects that build for both mean two platforms by these, although each is a spelling of `arm`.
  distinct-architectures: armhf armv7
  # They count in a name that has no other architecture.
  architecture-hints:
    {32: x86, 32bit: x86, armv8: aarch64, linux32: x86, mingw32: x86, universal: universal2, win32: x86, windows32: x86}
  # The systems and architectures of most wheels on PyPI.
  usual-platforms: android linux macos windows aarch64 ppc64le riscv64 s390x universal2 x86 x86_64
  # Many layouts keep the first system's libraries in a folder that is named for the second.
  filed-under: {android: linux}
  library-systems: {dll: windows, dylib: macos, jnilib: macos, so: android freebsd linux}
  # The systems of GitHub's runners, each with the ends of its libraries' names, the usual one first.
  runner-systems: {linux: .so, macos: .dylib .jnilib, windows: .dll .pyd}
  # Runners of these systems often build for other platforms.
  cross-building-systems: linux
  # Backends that no project spells another way, so that two of them surely differ.
  distinct-backends: cuda opencl vulkan
  backends: cpu cuda cu gpu hip metal opencl openvino rocm sycl vulkan clblast openblas blas mkl hexagon
  # They tell builds for one platform apart, but not their files.
  flavours: no without with latest avx noavx sse neon dotprod fp baseline generic adreno ninja clang gcc v
  # They tell builds for one platform apart, and their files too.
  file-names: abi cp iossimulator java jdk node php py python ruby simulator static
  libraries: binaries binary dll dlls dylib jni jnilibs lib libraries library libs native natives prebuilt prebuilds so variant
  programs: binaries binary bin cli
  sdists: sdist sdists
  jars: aar aars jar jars
  packages: aar aars jar jars package packages
  outputs: bin build compile crosscompile dist install out output release resources target
  wheels: auditwheel bdist cibw maturin pypi sdist wheel wheelhouse wheels whl
  # An artifact with one of these in its name is not meant for users.
  diagnostics: >-
    asan bench benchmark benchmarks cache ccache checksum checksums cov coverage crash dbg debug debuginfo digest digests doc docs
    documentation dsym dump dumps error errors failure fuzz headers jacoco javadoc junit log logs metadata msan pages pdb pdbs profile pyodide
    report reports result results sanitizer sarif sbom screenshots site smoketest surefire symbols test tests tsan ubsan validate verify
  # Files with these extensions are for users, but are neither libraries nor wheels.
  package-extensions: aar apk appimage deb dmg exe jar msi node nupkg rpm wasm
  # Folders that builds make without being told.
  usual-folders: bazel-bin bazel-out bin debug dist install lib libs main out release relwithdebinfo resources src wheelhouse wheels
  # Maven and Gradle pack these folders of a source set such as `src/main`.
  packed-folders: assets jniLibs resources
  # These systems load libraries by themselves, from a folder for each ABI in this one.
  abi-folders: {android: jniLibs}
  # Loaders from other projects look in these folders of a jar.
  loader-folders: bin inf jni lib libs meta native natives
  # Classifiers of jars that may be empty, since Maven Central only asks that they exist.
  may-be-empty: empty sdist source sources src
  # A matrix key with one of these in its name describes the machine that builds, and not the target.
  build-machines: container docker host image java jdk msvc node py python runner runs toolchain vcvars
  gates: all alls check checks ci complete conclusion done final finish gate green ok pass passed required result results status success
  snapshots: snapshot snapshots nightly dev test testpypi preview
  publishing: deploy nightly publish release ship snapshot upload
  # A job with one of these in its name deals with a release, but not with its files.
  follow-ups: after announce changelog dry finalize notes notify post trigger
  verifications: check validate verify
  inspections: check checks lint smoke
  # A job with one of these in its name does work of its own, and is not there to say when to publish.
  chores: build compile lint smoke
  filters: changed changes diff filter paths

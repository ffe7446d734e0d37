# How Java, and the libraries and plugins that Java projects use, spell a platform. `init` reads loaders and build
# files with these. A system or architecture that a table does not list has nativeship's own spelling.
spellings:
  # The system properties of OpenJDK.
  java:
    os: {linux: Linux, android: Linux, macos: Mac OS X, windows: Windows, freebsd: FreeBSD}
    arch: {x86_64: amd64, x86: i386, armv5: arm, armv6: arm, macos x86_64: x86_64, windows x86: x86}
  # kr.motd.maven.os.Detector in os-maven-plugin 1.7.1, which Gradle's osdetector uses too.
  detector:
    os: {macos: osx, android: linux}
    arch: {x86: x86_32, aarch64: aarch_64, arm: arm_32, ppc64le: ppcle_64, ppc64: ppc_64, s390x: s390_64,
           loongarch64: loongarch_64}
  # The folders in JNA's own jar, 5.17.0.
  jna:
    os: {macos: darwin, windows: win32}
    arch: {x86_64: x86-64, armv5: armel, armv6: arm}
  # The folders of jssc 2.10.2, which uses org.scijava:native-lib-loader.
  scijava:
    os: {macos: osx}
    arch: {x86_64: "64", x86: "32", aarch64: arm64, ppc64le: ppc}

# Names that code reads without setting them, each with its spelling and its value.
values:
  os.name: [java, "{os}"]
  os.arch: [java, "{arch}"]
  os.detected.name: [detector, "{os}"]
  os.detected.arch: [detector, "{arch}"]
  os.detected.classifier: [detector, "{os}-{arch}"]
  osdetector.os: [detector, "{os}"]
  osdetector.arch: [detector, "{arch}"]
  osdetector.classifier: [detector, "{os}-{arch}"]
  Platform.RESOURCE_PREFIX: [jna, "{os}-{arch}"]
  Platform.ARCH: [jna, "{arch}"]

# Libraries that load from a jar: a regular expression for code that calls each, its spelling, and its folder,
# which may use the expression's groups.
loaders:
  - ['com\.sun\.jna\b[^\0]*\bNative\s*\.\s*(load|register|extractFromResourcePath)', jna, "{os}-{arch}"]
  - ['JarJniLoader\s*\.\s*loadLib\s*\([^,()]*,\s*"/?([\w/.-]*?)/?"', jna, '\1/{os}-{arch}']  # org.questdb:jar-jni 1.1.1
  - ['org\.scijava\.nativelib\b', scijava, "natives/{os}_{arch}"]
  - ['io\.netty\.util\.internal\.NativeLibraryLoader\b', detector, META-INF/native]

# The systems on which a library's file may have this extension.
extensions: {so: [linux, android, freebsd], dylib: [macos], jnilib: [macos], dll: [windows]}

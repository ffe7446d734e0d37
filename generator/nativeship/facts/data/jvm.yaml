# What OSGi and Gradle call systems and architectures. One that is not listed goes by our name for it.
osgi:
  # https://docs.osgi.org/reference/osnames.html and processornames.html
  systems: {linux: Linux, macos: MacOSX, windows: Win32, freebsd: FreeBSD, aix: AIX}
  architectures: {x86_64: [x86-64], armv5: [arm], armv6: [arm], universal2: [aarch64, x86-64]}
gradle:
  # The constants of org.gradle.nativeplatform.MachineArchitecture.
  architectures: {x86_64: [x86-64], universal2: [aarch64, x86-64]}

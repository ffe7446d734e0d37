# What the audit knows about macOS. Only these two folders belong to the system.
libraries: [/usr/lib/*, /System/*]

minimum:
  option: macos
  title: macOS
  advice: build it with MACOSX_DEPLOYMENT_TARGET={claimed}, or claim macOS {needed}
  first: {aarch64: "11.0"}

runtimes:
  libomp*: turn OpenMP off
  libgomp*: turn OpenMP off

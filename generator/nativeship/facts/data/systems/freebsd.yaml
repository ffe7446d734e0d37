# What the audit knows about FreeBSD.
# The libraries of the base system whose names have not changed since FreeBSD 12. GCC's libstdc++ is a port.
libraries:
  [ld-elf.so.1, libc.so.7, libsys.so.7, libm.so.5, libthr.so.3, libdl.so.1, librt.so.1, libutil.so.9, libutil.so.10,
   libexecinfo.so.1, libstdthreads.so.0, libc++.so.1, libcxxrt.so.1, libgcc_s.so.1, libz.so.6, libbz2.so.4, liblzma.so.5,
   libcrypt.so.5, libelf.so.2, libkvm.so.7, libprocstat.so.1, libomp.so]

usual-libraries:
  names: [libstdc++.so.6, libX*.so.*, libxcb*.so.*, libGL*.so.*, libfontconfig.so.*, libfreetype.so.*, libiconv.so.*]
  source: the ports collection

runtimes:
  libstdc++.so.6: build it with Clang
  libgomp*: turn OpenMP off

minimum:
  title: FreeBSD
  advice: build it on or for FreeBSD {claimed}, or claim FreeBSD {needed}
  # Each major release adds one version. Source: lib/libc/Versions.def in freebsd-src.
  versions: {FBSD_1.0: 7, FBSD_1.1: 8, FBSD_1.2: 9, FBSD_1.3: 10, FBSD_1.4: 11, FBSD_1.5: 12, FBSD_1.6: 13, FBSD_1.7: 14, FBSD_1.8: 15}

# What the audit knows about Linux. An entry under `libcs` adds to the keys above it; the first is the default.
# tests/audit/test_system_data.py checks the libraries and the symbol versions against auditwheel's policies.

# Libraries that desktop and server distributions package. A jar or an archive may expect users to have them.
usual-libraries:
  names:
    [libX*.so.*, libxcb*.so.*, libxkb*.so.*, libwayland-*.so.*, libdecor-0.so.*, libEGL.so.*, libGL*.so.*, libOpenGL.so.*,
     libdrm*.so.*, libgbm.so.*, libva.so.*, libva-*.so.*, libvdpau.so.*, libICE.so.*, libSM.so.*, libgtk*.so.*, libgdk*.so.*,
     libatk*.so.*, libatspi.so.*, libcairo*.so.*, libpango*.so.*, libglib-2.0.so.*, libgio-2.0.so.*, libgmodule-2.0.so.*,
     libgobject-2.0.so.*, libgthread-2.0.so.*, libgst*.so.*, libwebkit2gtk*.so.*, libjavascriptcoregtk*.so.*, libsoup*.so.*,
     libnotify.so.*, libsecret-1.so.*, libfontconfig.so.*, libfreetype.so.*, libharfbuzz*.so.*, libpng*.so.*, libjpeg.so.*,
     libasound.so.*, libpulse*.so.*, libjack.so.*, libpipewire*.so.*, libcups.so.*, libdbus-1.so.*, libudev.so.*,
     libsystemd.so.*, libusb-1.0.so.*, libpcsclite.so.*, libnss3.so, libnssutil3.so, libsmime3.so, libnspr4.so,
     libcrypt.so.*, libssl.so.*, libcrypto.so.*, libgssapi_krb5.so.*, libkrb5.so.*, libsasl2.so.*, libpam.so.*,
     libcurl*.so.*, libxml2.so.*, libxslt.so.*, libexpat.so.*, libbz2.so.*, liblzma.so.*, libzstd.so.*, libuuid.so.*,
     libcap.so.*, libselinux.so.*, libnuma.so.*, libaio.so.*, libffi.so.*, libtinfo.so.*, libncurses*.so.*,
     libavcodec*.so.*, libavformat*.so.*, libavutil*.so.*, libswscale*.so.*, libswresample*.so.*,
     libstdc++.so.6, libgcc_s.so.1, libatomic.so.1]
  source: the distribution's packages

# What most of its users have.
commonest-arch: x86_64

runtimes:
  libomp*: link with -static-openmp, or turn OpenMP off
  libgomp*: turn OpenMP off
  libgfortran*: link with -static-libgfortran
  libquadmath*: link it statically
  libstdc++.so.6: link with -static-libstdc++
  libgcc_s.so.1: link with -static-libgcc

page-size:
  bytes: {aarch64: 65536, loongarch64: 16384, ppc64: 65536, ppc64le: 65536}
  needed-by: Linux kernels for this architecture may have larger ones

# The oldest Arm version on which a JVM loads what a jar labels `arm`: that of the Raspberry Pi 1 and Zero.
oldest-arm: 6

# Many builds of CPython have no shared libpython (PEP 513).
python-may-be-static: true

float-abis: {arm: hard, armv5: soft, armv6: hard}

libcs:
  glibc:
    # The dynamic loaders, then manylinux's list.
    libraries:
      [ld-linux*, ld64.so.*, ld.so.1, libc.so.6, libm.so.6, libmvec.so.1, libanl.so.1, libdl.so.2, librt.so.1,
       libnsl.so.1, libutil.so.1, libpthread.so.0, libresolv.so.2, libgcc_s.so.1, libstdc++.so.6, libatomic.so.1,
       libz.so.1, libexpat.so.1, libX11.so.6, libXext.so.6, libXrender.so.1, libICE.so.6, libSM.so.6, libGL.so.1,
       libglib-2.0.so.0, libgobject-2.0.so.0, libgthread-2.0.so.0]
    # From 2.41 on, dlopen refuses a library that asks for one (glibc's NEWS). On MIPS every program has one,
    # and glibc dropped Itanium in 2.39.
    refuses-executable-stack: {since: 2.41, except: [mips, mipsel, mips64, mips64el, ia64]}
    # The bytes that all the libraries that dlopen loads share for initial-exec TLS, as measured with 2.36.
    static-tls-limit: 1712
    # Every symbol of these has a version or is under `symbols-of`, so no other was found in them at link time.
    versioned-libraries:
      [ld-linux*, ld64.so.*, ld.so.1, libc.so.6, libm.so.6, libdl.so.2, librt.so.1, libutil.so.1, libpthread.so.0,
       libgcc_s.so.1, libstdc++.so.6, libatomic.so.1, libmvec.so.1, libresolv.so.2, libnsl.so.1, libz.so.1]
    # A link against an older libstdc++ leaves these without a version, and a newer one supplies them.
    symbols-of: &runtime-symbols
      libstdc++.so.6: [_Z*St*, "_Z*S[asbiod]*", _Zd*, _Zn*, _Z*__cxxabiv1*, _Z*__gnu_cxx*, __cxa_*, __gxx_*, _Unwind_*,
                       "_ZTI[a-z]", "_ZTIP[a-z]", "_ZTIPK[a-z]", _ZTIDn, __dynamic_cast, __once_proxy]
      libz.so.1: [adler32*, compress*, crc32*, deflate*, get_crc_table, gz*, inflate*, uncompress*, zError, zlib*]
    # Python and the JVM have loaded the parts of glibc that define these. They need not have loaded librt.
    preloaded-symbols:
      [<math>, __*_finite, pthread_*, __pthread_*, sem_*, dl*, clock_*, openpty, forkpty,
       login_tty, fe*except, __tls_get_addr]
    minimum:
      option: glibc
      title: glibc
      advice: build it in a container or with the `zig` toolchain for glibc {claimed}, or claim a newer glibc
      family: GLIBC
      versions: {GLIBC_ABI_DT_RELR: 2.36}
      # A link against stubs or another C library leaves these without a version. Older glibcs only inline them.
      symbols:
        2.33: [stat, stat64, fstat, fstat64, lstat, lstat64, fstatat, fstatat64, mknod, mknodat]
      # The oldest glibc among the long-term distributions: RHEL 8's, and on x86-64 that of RHEL 7, which has
      # extended support. Ubuntu 20.04 is the first for RISC-V, and LoongArch came with glibc 2.36.
      long-term: {any: 2.28, x86_64: 2.17, riscv64: 2.31, loongarch64: 2.36}
      long-term-users: long-term distributions still have
      # The newest symbol versions of GCC's runtimes that every distribution with at least this glibc has.
      runtime-versions:
        2.5: {GLIBCXX: 3.4.8, CXXABI: 1.3.1, GCC: 4.2.0}
        2.12: {GLIBCXX: 3.4.13, CXXABI: 1.3.3, GCC: 4.5.0}
        2.17: {GLIBCXX: 3.4.19, CXXABI: 1.3.7, GCC: 4.8.0}
        2.24: {GLIBCXX: 3.4.22, CXXABI: 1.3.10, GCC: 4.8.0}
        2.26: {GLIBCXX: 3.4.24, CXXABI: 1.3.11, GCC: 7.0.0}
        2.31: {GLIBCXX: 3.4.28, CXXABI: 1.3.12, GCC: 7.0.0}
        2.34: {GLIBCXX: 3.4.29, CXXABI: 1.3.13, GCC: 11.0}
        2.35: {GLIBCXX: 3.4.30, CXXABI: 1.3.13, GCC: 12.0.0}
        2.39: {GLIBCXX: 3.4.33, CXXABI: 1.3.15, GCC: 14.0.0}
      newer-runtimes: 2.42
  musl:
    # Alpine's names for musl, then musllinux's list.
    libraries: [ld-musl-*, libc.musl-*, libc.so, libz.so.1]
    static-tls-limit: 0
    versioned-libraries: [ld-musl-*, libc.musl-*, libc.so, libz.so.1, libgcc_s.so.1, libstdc++.so.6]
    libc-symbols: musl-symbols.txt
    symbols-of: *runtime-symbols
    minimum:
      title: musl
      advice: do without newer functions, or tell users that it needs musl {needed}
      # Source: musl's WHATSNEW.
      symbols:
        1.2.2: [_Fork, gettid, reallocarray, tcgetwinsize, tcsetwinsize]
        1.2.3: [pthread_getname_np, qsort_r]
        1.2.5: [preadv2, pwritev2, statx]
      # That of Debian 11 and Ubuntu 22.04.
      long-term: {any: 1.2.2}
      long-term-users: long-term distributions still have

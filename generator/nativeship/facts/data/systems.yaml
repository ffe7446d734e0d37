# What each system supplies, for the audit. Library names are globs, matched without case.
libraries:
  # The manylinux list (auditwheel 6.8.2), the rest of glibc, and musl.
  linux:
    [ld-linux*, ld64.so.*, ld.so.1, libc.so.6, libm.so.6, libmvec.so.1, libanl.so.1, libdl.so.2, librt.so.1,
     libnsl.so.1, libutil.so.1, libpthread.so.0, libresolv.so.2, libgcc_s.so.1, libstdc++.so.6, libatomic.so.1,
     libz.so.1, libexpat.so.1, libX11.so.6, libXext.so.6, libXrender.so.1, libICE.so.6, libSM.so.6, libGL.so.1,
     libglib-2.0.so.0, libgobject-2.0.so.0, libgthread-2.0.so.0, libc.so, libc.musl-*, ld-musl-*]
  macos: [/usr/lib/*, /System/*]
  # Windows' own, and the release runtime of MSVC, which Python and the JDKs install.
  windows:
    [api-ms-win-*, ext-ms-win-*, ucrtbase.dll, msvcrt.dll, "vcruntime140.dll", "vcruntime140_[0-9t]*.dll",
     "msvc[pr][0-9][0-9].dll", "msvc[pr]1[0-9]0.dll", msvcp140_*.dll, "vcomp1[0-9]0.dll", concrt140.dll,
     advapi32.dll, authz.dll, avicap32.dll, avrt.dll, bcrypt.dll, bcryptprimitives.dll, cabinet.dll, cfgmgr32.dll,
     combase.dll, comctl32.dll, comdlg32.dll, credui.dll, crypt32.dll, cryptbase.dll, d2d1.dll, d3d9.dll, d3d10*.dll,
     d3d11.dll, d3d12.dll, d3dcompiler_47.dll, dbgeng.dll, dbghelp.dll, dcomp.dll, dinput8.dll, directml.dll,
     dnsapi.dll, dsound.dll, dwmapi.dll, dwrite.dll, dxcore.dll, dxgi.dll, dxva2.dll, evr.dll, gdi32.dll,
     gdiplus.dll, glu32.dll, hid.dll, icu.dll, icuin.dll, icuuc.dll, imagehlp.dll, imm32.dll, iphlpapi.dll,
     kernel32.dll, kernelbase.dll, mf.dll, mfplat.dll, mfreadwrite.dll, mpr.dll, mscoree.dll, msi.dll, msimg32.dll,
     mswsock.dll, ncrypt.dll, netapi32.dll, normaliz.dll, ntdll.dll, odbc32.dll, ole32.dll, oleacc.dll,
     oleaut32.dll, opengl32.dll, pdh.dll, powrprof.dll, propsys.dll, psapi.dll, rpcrt4.dll, secur32.dll,
     setupapi.dll, shcore.dll, shell32.dll, shlwapi.dll, urlmon.dll, user32.dll, userenv.dll, usp10.dll,
     uxtheme.dll, version.dll, wevtapi.dll, windowscodecs.dll, winhttp.dll, wininet.dll, winmm.dll, winscard.dll,
     winspool.drv, wintrust.dll, winusb.dll, wldap32.dll, ws2_32.dll, wsock32.dll, wtsapi32.dll, xinput*.dll]

# The program that loads the library has these already.
hosts: [libpython3*, python3*.dll, libpypy3*, Python, libjvm.*, libjawt.*, jvm.dll, jawt.dll]

debug-runtimes:
  [ucrtbased.dll, msvcrtd.dll, vcruntime*0d.dll, "vcruntime*_[0-9]d.dll", vcruntime*_threadsd.dll, "msvc[pr]*0d.dll",
   msvcp*0d_*.dll, "msvcp*_[0-9]d.dll", vcomp*0d.dll, concrt*0d.dll, libomp*0d.*.dll]

# Compilers' runtimes, which no system can be relied on to have, each with the way to do without it.
runtimes:
  libc++_shared.so: "set `stl: c++_static`"
  libomp*: link with -static-openmp, or turn OpenMP off
  libgomp*: turn OpenMP off
  libstdc++-6.dll: link with -static-libstdc++
  libgcc_s_*.dll: link with -static-libgcc
  libwinpthread-1.dll: link with -static

# The newest symbol versions that every distribution with at least this glibc has (auditwheel 6.8.2).
symbol-versions:
  2.5: {GLIBCXX: 3.4.8, CXXABI: 1.3.1, GCC: 4.2.0}
  2.12: {GLIBCXX: 3.4.13, CXXABI: 1.3.3, GCC: 4.5.0}
  2.17: {GLIBCXX: 3.4.19, CXXABI: 1.3.7, GCC: 4.8.0}
  2.24: {GLIBCXX: 3.4.22, CXXABI: 1.3.10, GCC: 4.8.0}
  2.28: {GLIBCXX: 3.4.24, CXXABI: 1.3.11, GCC: 7.0.0}
  2.31: {GLIBCXX: 3.4.28, CXXABI: 1.3.12, GCC: 7.0.0}
  2.34: {GLIBCXX: 3.4.29, CXXABI: 1.3.13, GCC: 11.0.0}
  2.38: {GLIBCXX: 3.4.30, CXXABI: 1.3.13, GCC: 12.0.0}
  2.41: {GLIBCXX: 3.4.33, CXXABI: 1.3.15, GCC: 14.0.0}
glibc-markers: {GLIBC_ABI_DT_RELR: 2.36}

# The first API level of bionic's symbol versions, and of symbols that carry none that tells.
# Sources: bionic's docs/status.md and libc.map.txt; the core versions of the Vulkan specification.
android-versions:
  {LIBC_N: 24, LIBC_O: 26, LIBC_OMR1: 27, LIBC_P: 28, LIBC_Q: 29, LIBC_R: 30, LIBC_S: 31, LIBC_T: 33, LIBC_U: 34,
   LIBC_V: 35}
android-symbols:
  23: [stdin, stdout, stderr, __register_atfork, __cxa_thread_atexit_impl, __gnu_strerror_r, __gnu_basename,
       __memchr_chk, __poll_chk, __pread_chk, __pread64_chk, __readlink_chk, __fsetlocking, fmemopen, forkpty,
       get_nprocs, get_nprocs_conf, get_phys_pages, mempcpy, mkostemp, open_memstream, openpty, posix_madvise,
       seekdir, sigqueue, sigtimedwait, strerror_l, telldir]
  24: [__fread_chk, __fwrite_chk, __write_chk, freeifaddrs, getgrgid_r, getifaddrs, lockf, preadv, pwritev,
       pthread_barrier_init, pthread_barrier_wait, pthread_spin_lock, strchrnul]
  26: [futimes, mallopt, nl_langinfo, pthread_getname_np, shmget, strtod_l, strtof_l, strtol_l]
  28: [aligned_alloc, fread_unlocked, fwrite_unlocked, getentropy, getrandom, glob, iconv, iconv_open, posix_spawn,
       posix_spawnp, syncfs, vkBindBufferMemory2, vkBindImageMemory2, vkCmdDispatchBase,
       vkCreateDescriptorUpdateTemplate, vkEnumerateInstanceVersion, vkEnumeratePhysicalDeviceGroups,
       vkGetBufferMemoryRequirements2, vkGetDeviceQueue2, vkGetImageMemoryRequirements2,
       vkGetPhysicalDeviceFeatures2, vkGetPhysicalDeviceFormatProperties2, vkGetPhysicalDeviceMemoryProperties2,
       vkGetPhysicalDeviceProperties2, vkGetPhysicalDeviceQueueFamilyProperties2, vkTrimCommandPool]
  29: [getloadavg, reallocarray, timespec_get]
  30: [memfd_create, pthread_cond_clockwait, renameat2, sem_clockwait, statx]
  31: [vkCreateRenderPass2, vkGetBufferDeviceAddress, vkGetSemaphoreCounterValue, vkResetQueryPool,
       vkSignalSemaphore, vkWaitSemaphores]
  33: [backtrace, backtrace_symbols, backtrace_symbols_fd, preadv2, pwritev2, vkCmdBeginRendering, vkCmdCopyBuffer2,
       vkCmdPipelineBarrier2, vkQueueSubmit2]
  34: [close_range, copy_file_range, memset_explicit]

# Systems that jars hold libraries for, and that the audit knows nothing of.
other-systems: [aix, dragonflybsd, freebsd, ios, netbsd, openbsd, solaris, sunos, zos]

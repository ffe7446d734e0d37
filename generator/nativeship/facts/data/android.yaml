# Sources: the NDK's changelogs, meta/platforms.json and meta/system_libs.json.
# An installed NDK's own meta/ files overrule the API ranges here. `max-api` is from general
# knowledge or third-party reports, so going past it is a warning, never an error.
default-ndk: r27d
default-api: 24
ndks:
  r25c: {version: 25.2.9519653, min-api: 19, max-api: 33}
  r26d: {version: 26.3.11579264, min-api: 21, max-api: 34}
  r27d: {version: 27.3.13750724, min-api: 21, max-api: 35}
  r28c: {version: 28.2.13676358, min-api: 21, max-api: 35}
  r29: {version: 29.0.14206865, min-api: 21, max-api: 35}
  r30: {version: 30.0.16248370, min-api: 21, max-api: 37}
# The first API level that has lib<name>.so.
system-libraries:
  {c: 1, m: 1, dl: 1, log: 1, z: 1, android: 1, stdc++: 1, jnigraphics: 1, EGL: 1, GLESv1_CM: 1, GLESv2: 1,
   GLESv3: 1, OpenSLES: 1, OpenMAXAL: 1, mediandk: 21, vulkan: 24, camera2ndk: 24, aaudio: 26,
   nativewindow: 26, sync: 26, neuralnetworks: 27, amidi: 29, binder_ndk: 29, icu: 31, nativehelper: 31}

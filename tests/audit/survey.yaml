# Published packages, by pip requirement and platform or by Maven coordinates, and the findings in each.
# The findings are model-labelled: each error was confirmed with llvm-readelf or llvm-objdump.
markupsafe==3.0.4 android_24_arm64_v8a: {}
pybase64==1.4.2 android_21_arm64_v8a: {}
pybase64==1.4.2 android_21_x86_64: {warning: 1}
net.java.dev.jna:jna:5.17.0:aar: {}
net.java.dev.jna:jna:5.17.0:jar: {}
com.github.luben:zstd-jni:1.5.7-4:aar: {warning: 1}
com.github.luben:zstd-jni:1.5.7-4:jar: {warning: 3}
org.xerial:sqlite-jdbc:3.50.3.0:jar: {}
numpy==2.2.6 manylinux2014_aarch64: {warning: 2}
numpy==2.2.6 manylinux2014_x86_64: {warning: 12}
numpy==2.2.6 win_amd64: {warning: 3}
numpy==2.2.6 macosx_14_0_arm64: {}
pillow==11.3.0 musllinux_1_2_x86_64: {warning: 3}
pillow==11.3.0 win_arm64: {warning: 2}
pillow==11.3.0 macosx_10_13_x86_64: {warning: 2}
kiwisolver==1.4.8 win_amd64: {}
kiwisolver==1.4.8 macosx_10_13_universal2: {}
lxml==5.4.0 win32: {}
lxml==5.4.0 win_amd64: {}
cryptography==44.0.3 manylinux_2_28_aarch64: {warning: 1}
cryptography==44.0.3 macosx_10_9_universal2: {system-too-new: 1, warning: 2}
grpcio==1.71.0 manylinux_2_17_aarch64: {warning: 1}
pyopencl==2025.1 manylinux2014_x86_64: {}
pyyaml==6.0.2 manylinux2014_s390x: {}
de.kherud:llama:4.1.0:jar: {cpu-feature: 2, missing-library: 4, page-size: 1, warning: 3}
org.xerial.snappy:snappy-java:1.1.10.7:jar: {missing-library: 2, page-size: 1}
org.lwjgl:lwjgl:3.3.6:jar:natives-windows-arm64: {}
io.netty:netty-transport-native-epoll:4.1.119.Final:jar:linux-aarch_64: {}
com.facebook.fbjni:fbjni:0.7.0:aar: {}
org.conscrypt:conscrypt-android:2.5.2:aar: {page-size: 2, system-too-new: 2, warning: 2}
org.jocl:jocl:2.0.5:jar: {}
onnxruntime==1.22.0 manylinux_2_28_aarch64: {warning: 2}
pyzmq==27.1.0 musllinux_1_2_aarch64: {warning: 1}
nvidia-cuda-runtime-cu12==12.8.90 manylinux2014_x86_64: {}
nvidia-cuda-runtime-cu12==12.8.90 win_amd64: {}
onnxruntime==1.22.0 win_amd64: {warning: 2}
orjson==3.10.18 manylinux2014_x86_64: {warning: 1}
orjson==3.10.18 win_arm64: {}
pydantic-core==2.33.2 macosx_11_0_arm64: {}
debugpy==1.8.14 manylinux2014_x86_64: {}
psycopg-binary==3.2.9 macosx_10_13_x86_64: {warning: 1}
blake3==1.0.5 win_amd64: {warning: 1}
zstandard==0.23.0 manylinux2014_aarch64: {}
sentencepiece==0.2.1 manylinux_2_28_aarch64: {}
matplotlib==3.10.3 win_amd64: {}
pycryptodome==3.23.0 manylinux2014_x86_64: {warning: 2}
ruff==0.11.13 manylinux2014_aarch64: {}
pyopencl==2025.1 win_amd64: {}
glfw==2.9.0 manylinux_2_28_x86_64: {}
rapidfuzz==3.13.0 win_amd64: {warning: 2}
rapidfuzz==3.13.0 manylinux2014_x86_64: {warning: 2}
org.lz4:lz4-java:1.8.0:jar: {}
org.fusesource.jansi:jansi:2.4.1:jar: {}
org.jline:jline-native:3.27.1:jar: {}
com.fazecast:jSerialComm:2.11.0:jar: {page-size: 2}
io.netty:netty-tcnative-boringssl-static:2.0.70.Final:jar:windows-x86_64: {warning: 1}
io.netty:netty-tcnative-boringssl-static:2.0.70.Final:jar:osx-aarch_64: {}
com.aayushatharva.brotli4j:native-linux-aarch64:1.18.0:jar: {}
org.lwjgl:lwjgl-vulkan:3.3.6:jar:natives-macos-arm64: {}
org.tensorflow:tensorflow-lite:2.16.1:aar: {page-size: 2, system-too-new: 2, warning: 2}
org.tensorflow:tensorflow-lite-gpu:2.16.1:aar: {page-size: 2, system-too-new: 2}
net.zetetic:sqlcipher-android:4.9.0:aar: {warning: 2}
com.badlogicgames.gdx:gdx-platform:1.13.1:jar:natives-arm64-v8a: {}
org.bytedeco:javacpp:1.5.11:jar:windows-x86_64: {}
org.bytedeco:javacpp:1.5.11:jar:android-arm64: {page-size: 1}
com.github.jnr:jffi:1.3.13:jar:native: {}

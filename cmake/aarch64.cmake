# Cross-compiles for 64-bit Arm with Debian's compiler, and runs the tests under QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
# xtensor and xsimd are headers only, so the host's copies serve.
cmake_host_system_information(RESULT host QUERY OS_PLATFORM)
set(xtensor_DIR /usr/lib/${host}-linux-gnu/cmake/xtensor CACHE PATH "")
set(xsimd_DIR /usr/lib/${host}-linux-gnu/cmake/xsimd CACHE PATH "")
set(THALWEG_GTEST_SOURCE /usr/src/googletest CACHE PATH "")

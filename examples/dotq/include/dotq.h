/* Dot products of int8 vectors. Every function may be called from any thread. */
#ifndef DOTQ_H
#define DOTQ_H

#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define DOTQ_API __attribute__((visibility("default")))
#elif defined(dotq_EXPORTS)
#define DOTQ_API __declspec(dllexport)
#else
#define DOTQ_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The sum of a[i] * b[i], modulo 2^32. A GPU build that finds no device computes it on the CPU. */
DOTQ_API int32_t dotq_dot(const int8_t *a, const int8_t *b, size_t n);

/* The path that was compiled: "cpu", "cpu-avx2", "cpu-dotprod", "opencl" or "vulkan". */
DOTQ_API const char *dotq_backend(void);

/* 1 if this is a GPU build and its kernel runs on a device of this machine, else 0. */
DOTQ_API int dotq_has_device(void);

#ifdef __cplusplus
}
#endif

#endif

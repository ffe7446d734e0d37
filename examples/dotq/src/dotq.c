#include "dotq.h"

#include "device.h"

#ifdef __ARM_FEATURE_DOTPROD
#include <arm_neon.h>
#endif

/* Sums are unsigned so that they wrap. */
static uint32_t cpu_dot(const int8_t *a, const int8_t *b, size_t n) {
    uint32_t sum = 0;
    size_t i = 0;
#if defined(__ARM_FEATURE_DOTPROD) && defined(__aarch64__)
    int32x4_t sums = vdupq_n_s32(0);
    for (; i + 16 <= n; i += 16) sums = vdotq_s32(sums, vld1q_s8(a + i), vld1q_s8(b + i));
    sum = (uint32_t)vaddvq_s32(sums);
#endif
    /* Compilers vectorise this loop as widely as -march allows. */
    for (; i < n; i++) sum += (uint32_t)(a[i] * b[i]);
    return sum;
}

static bool gpu_dot(const int8_t *a, const int8_t *b, size_t n, uint32_t *sum) {
#ifdef DOTQ_DEVICE
    uint32_t sums[LANES];
    if (n == 0 || n > INT32_MAX / 2 || !device_dot(a, b, (uint32_t)n, sums)) return false;
    for (int lane = 0; lane < LANES; lane++) *sum += sums[lane];
    return true;
#else
    (void)a, (void)b, (void)n, (void)sum;
    return false;
#endif
}

int32_t dotq_dot(const int8_t *a, const int8_t *b, size_t n) {
    uint32_t sum = 0;
    return (int32_t)(gpu_dot(a, b, n, &sum) ? sum : cpu_dot(a, b, n));
}

int dotq_has_device(void) {
    const int8_t one = 1;
    uint32_t sum = 0;
    return gpu_dot(&one, &one, 1, &sum);
}

const char *dotq_backend(void) {
#if defined(DOTQ_DEVICE)
    return DOTQ_DEVICE;
#elif defined(__ARM_FEATURE_DOTPROD)
    return "cpu-dotprod";
#elif defined(__AVX2__)
    return "cpu-avx2";
#else
    return "cpu";
#endif
}

#ifndef DOTQ_DEVICE_H
#define DOTQ_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kernels run this many invocations, and each leaves one partial sum. */
enum { LANES = 64 };

/* False if no device could do it. To stay short, each call sets its device up anew. */
bool device_dot(const int8_t *a, const int8_t *b, uint32_t n, uint32_t sums[LANES]);

#endif

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include "device.h"

static const char *source =
    "kernel void dotq(global const char *a, global const char *b, global uint *sums, uint n) {\n"
    "    uint sum = 0;\n"
    "    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];\n"
    "    sums[get_global_id(0)] = sum;\n"
    "}\n";

static bool run(cl_context context, cl_command_queue queue, cl_kernel kernel, const int8_t *a, const int8_t *b,
                cl_uint n, uint32_t sums[LANES]) {
    const cl_mem_flags input = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    const size_t lanes = LANES, size = LANES * sizeof *sums;
    cl_mem buffers[] = {
        clCreateBuffer(context, input, n, (void *)a, NULL),
        clCreateBuffer(context, input, n, (void *)b, NULL),
        clCreateBuffer(context, CL_MEM_WRITE_ONLY, size, NULL, NULL),
    };
    bool ok = !clSetKernelArg(kernel, 3, sizeof n, &n);
    for (cl_uint i = 0; i < 3; i++) ok = ok && buffers[i] && !clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    ok = ok && !clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &lanes, NULL, 0, NULL, NULL);
    ok = ok && !clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, size, sums, 0, NULL, NULL);
    for (int i = 0; i < 3; i++)
        if (buffers[i]) clReleaseMemObject(buffers[i]);
    return ok;
}

bool device_dot(const int8_t *a, const int8_t *b, uint32_t n, uint32_t sums[LANES]) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return false;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (!context) return false;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    bool built = program && !clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    cl_kernel kernel = built ? clCreateKernel(program, "dotq", NULL) : NULL;

    bool ok = queue && kernel && run(context, queue, kernel, a, b, n, sums);

    if (kernel) clReleaseKernel(kernel);
    if (program) clReleaseProgram(program);
    if (queue) clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return ok;
}

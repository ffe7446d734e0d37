#include <vulkan/vulkan.h>

#include "device.h"

static const uint32_t spirv[] =
#include "dot.spv.inc"
    ;

/* The buffer of dot.comp. */
typedef struct {
    uint32_t count;
    uint32_t sums[LANES];
    int8_t values[];
} Job;

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t family;
    VkDevice device;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkShaderModule shader;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkCommandPool commands;
} Gpu;

#define TRY(call) \
    if ((call) < VK_SUCCESS) return false

static bool open_device(Gpu *gpu) {
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    TRY(vkCreateInstance(&instance, NULL, &gpu->instance));
    uint32_t count = 1;
    TRY(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical));
    if (count == 0) return false;

    VkQueueFamilyProperties families[8];
    count = 8;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    while (gpu->family < count && !(families[gpu->family].queueFlags & VK_QUEUE_COMPUTE_BIT)) gpu->family++;
    if (gpu->family == count) return false;

    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = gpu->family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    TRY(vkCreateDevice(gpu->physical, &device, NULL, &gpu->device));
    return true;
}

static bool map_buffer(Gpu *gpu, VkDeviceSize size, void **mapped) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu->physical, &properties);
    if (size > properties.limits.maxStorageBufferRange) return false;
    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    TRY(vkCreateBuffer(gpu->device, &buffer, NULL, &gpu->buffer));

    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties offers;
    vkGetBufferMemoryRequirements(gpu->device, gpu->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &offers);
    /* Vulkan guarantees that every such buffer has a memory type like this. */
    const VkMemoryPropertyFlags shared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (offers.memoryTypes[type].propertyFlags & shared) != shared) type++;

    VkMemoryAllocateInfo memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
    TRY(vkAllocateMemory(gpu->device, &memory, NULL, &gpu->memory));
    TRY(vkBindBufferMemory(gpu->device, gpu->buffer, gpu->memory, 0));
    TRY(vkMapMemory(gpu->device, gpu->memory, 0, VK_WHOLE_SIZE, 0, mapped));
    return true;
}

static bool make_pipeline(Gpu *gpu) {
    VkShaderModuleCreateInfo shader = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = sizeof spirv, .pCode = spirv};
    TRY(vkCreateShaderModule(gpu->device, &shader, NULL, &gpu->shader));
    VkDescriptorSetLayoutBinding binding = {.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                            .descriptorCount = 1,
                                            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
    TRY(vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &gpu->set_layout));
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &gpu->set_layout};
    TRY(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout));
    VkComputePipelineCreateInfo pipeline = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                      .module = gpu->shader,
                                                      .pName = "main"},
                                            .layout = gpu->layout};
    TRY(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &gpu->pipeline));
    return true;
}

static bool bind_buffer(Gpu *gpu) {
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size};
    TRY(vkCreateDescriptorPool(gpu->device, &pool, NULL, &gpu->descriptors));
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = gpu->descriptors,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &gpu->set_layout};
    TRY(vkAllocateDescriptorSets(gpu->device, &set, &gpu->set));
    VkDescriptorBufferInfo buffer = {gpu->buffer, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = gpu->set,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return true;
}

static bool dispatch(Gpu *gpu) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = gpu->family};
    TRY(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->commands));
    VkCommandBufferAllocateInfo allocate = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = gpu->commands, .commandBufferCount = 1};
    VkCommandBuffer commands;
    TRY(vkAllocateCommandBuffers(gpu->device, &allocate, &commands));

    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    TRY(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->layout, 0, 1, &gpu->set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         NULL, 0, NULL);
    TRY(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &queue);
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    TRY(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    TRY(vkQueueWaitIdle(queue));
    return true;
}

static bool compute(Gpu *gpu, const int8_t *a, const int8_t *b, uint32_t n, uint32_t sums[LANES]) {
    const uint32_t padded = (n + 3) / 4 * 4;
    void *mapped;
    if (!open_device(gpu) || !map_buffer(gpu, sizeof(Job) + 2 * (VkDeviceSize)padded, &mapped)) return false;
    Job *job = mapped;
    job->count = padded / 4;
    for (uint32_t i = 0; i < padded; i++) {
        job->values[i] = i < n ? a[i] : 0;
        job->values[padded + i] = i < n ? b[i] : 0;
    }
    if (!make_pipeline(gpu) || !bind_buffer(gpu) || !dispatch(gpu)) return false;
    for (int lane = 0; lane < LANES; lane++) sums[lane] = job->sums[lane];
    return true;
}

bool device_dot(const int8_t *a, const int8_t *b, uint32_t n, uint32_t sums[LANES]) {
    Gpu gpu = {0};
    bool ok = compute(&gpu, a, b, n, sums);
    if (gpu.device) {
        vkDestroyCommandPool(gpu.device, gpu.commands, NULL);
        vkDestroyDescriptorPool(gpu.device, gpu.descriptors, NULL);
        vkDestroyPipeline(gpu.device, gpu.pipeline, NULL);
        vkDestroyPipelineLayout(gpu.device, gpu.layout, NULL);
        vkDestroyDescriptorSetLayout(gpu.device, gpu.set_layout, NULL);
        vkDestroyShaderModule(gpu.device, gpu.shader, NULL);
        vkDestroyBuffer(gpu.device, gpu.buffer, NULL);
        vkFreeMemory(gpu.device, gpu.memory, NULL);
        vkDestroyDevice(gpu.device, NULL);
    }
    if (gpu.instance) vkDestroyInstance(gpu.instance, NULL);
    return ok;
}

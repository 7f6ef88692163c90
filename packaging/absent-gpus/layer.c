// A Vulkan layer for a driver whose GPU is absent. Each batch ends as it is submitted, and all timestamps are 0.
// It serves one instance and one device in a process.
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

enum { MOST_SEMAPHORES = 64 };

static PFN_vkGetInstanceProcAddr below_instance;
static PFN_vkGetDeviceProcAddr below_device;
static VkInstance the_instance;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VkSemaphore semaphores[MOST_SEMAPHORES];
static uint64_t values[MOST_SEMAPHORES];

// Raises a semaphore to at least this, and gives its value.
static uint64_t raise_to(VkSemaphore semaphore, uint64_t least) {
    pthread_mutex_lock(&lock);
    int index = 0;
    while (semaphores[index] && semaphores[index] != semaphore)
        if (++index == MOST_SEMAPHORES) abort();
    semaphores[index] = semaphore;
    uint64_t value = values[index] = values[index] > least ? values[index] : least;
    pthread_mutex_unlock(&lock);
    return value;
}

static void *find(const void *chain, VkStructureType type) {
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type) link = link->pNext;
    return (void *)link;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    for (uint32_t batch = 0; batch < count; batch++) {
        VkTimelineSemaphoreSubmitInfo *ends = find(batches[batch].pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
        for (uint32_t index = 0; index < batches[batch].signalSemaphoreCount; index++)
            raise_to(batches[batch].pSignalSemaphores[index], ends->pSignalSemaphoreValues[index]);
    }
    return VK_SUCCESS;
}

static VkResult count(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    *value = raise_to(semaphore, 0);
    return VK_SUCCESS;
}

static VkResult await(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t nanos) {
    for (uint32_t index = 0; index < info->semaphoreCount; index++)
        while (raise_to(info->pSemaphores[index], 0) < info->pValues[index]) sched_yield();
    return VK_SUCCESS;
}

static VkResult read_queries(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t queries, size_t size,
                             void *results, VkDeviceSize stride, VkQueryResultFlags flags) {
    memset(results, 0, size);
    return VK_SUCCESS;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *heap, VkInstance *made) {
    VkLayerInstanceCreateInfo *chain = find(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (chain->function != VK_LAYER_LINK_INFO) chain = find(chain->pNext, chain->sType);
    below_instance = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)below_instance(NULL, "vkCreateInstance"))(info, heap, made);
    the_instance = *made;
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *heap, VkDevice *made) {
    VkLayerDeviceCreateInfo *chain = find(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (chain->function != VK_LAYER_LINK_INFO) chain = find(chain->pNext, chain->sType);
    below_device = chain->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
    return ((PFN_vkCreateDevice)below_instance(the_instance, "vkCreateDevice"))(physical, info, heap, made);
}

static PFN_vkVoidFunction instance_function(VkInstance instance, const char *name);
static PFN_vkVoidFunction device_function(VkDevice device, const char *name);

static PFN_vkVoidFunction replacement(const char *name) {
    static const struct { const char *name; void *function; } all[] = {
        {"vkCreateDevice", create_device},
        {"vkCreateInstance", create_instance},
        {"vkGetDeviceProcAddr", device_function},
        {"vkGetInstanceProcAddr", instance_function},
        {"vkGetQueryPoolResults", read_queries},
        {"vkGetSemaphoreCounterValue", count},
        {"vkGetSemaphoreCounterValueKHR", count},
        {"vkQueueSubmit", submit},
        {"vkWaitSemaphores", await},
        {"vkWaitSemaphoresKHR", await},
    };
    for (size_t index = 0; index < sizeof all / sizeof *all; index++)
        if (!strcmp(all[index].name, name)) return all[index].function;
    return NULL;
}

static PFN_vkVoidFunction instance_function(VkInstance instance, const char *name) {
    PFN_vkVoidFunction own = replacement(name);
    return own || !below_instance ? own : below_instance(instance, name);
}

static PFN_vkVoidFunction device_function(VkDevice device, const char *name) {
    PFN_vkVoidFunction below = below_device(device, name), own = replacement(name);
    return below && own ? own : below;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface) {
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = instance_function;
    interface->pfnGetDeviceProcAddr = device_function;
    return VK_SUCCESS;
}

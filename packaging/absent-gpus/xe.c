// Plays Linux's xe driver to Mesa's ANV. Debian has such a stand-in for the other vendors, and none for Intel.
// ABSENT_XE gives the GPU: its PCI id, its subslices, and the MiB of its own memory in all and within the host's reach.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xe_drm.h>

// An allocation lies in one sparse file, at a place that its handle gives in these units.
#define UNIT (64ull << 10)
#define MIB (1ull << 20)

static unsigned pci_id, subslices, own_mib, reachable_mib;
static int file;
static ino_t file_id;
static char path[32];
static atomic_uint next_handle = 1;

__attribute__((constructor)) static void start(void) {
    struct stat about;
    file = memfd_create("absent-xe", MFD_CLOEXEC);
    if (sscanf(getenv("ABSENT_XE"), "%x %u %u %u", &pci_id, &subslices, &own_mib, &reachable_mib) != 4) abort();
    if (ftruncate(file, UNIT << 30) || fstat(file, &about)) abort();
    file_id = about.st_ino;
    sprintf(path, "/proc/self/fd/%d", file);
}

// A real node must stay out of it.
int open64(const char *name, int flags, mode_t mode) {
    int (*real)(const char *, int, ...) = dlsym(RTLD_NEXT, "open64");
    return real(strncmp(name, "/dev/dri/", 9) ? name : path, flags, mode);
}

int drmGetDevice2(int descriptor, uint32_t flags, drmDevicePtr *found) {
    static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_PRIMARY] = path, [DRM_NODE_RENDER] = path};
    static drmPciBusInfo place = {.dev = 2};
    static drmPciDeviceInfo ids = {.vendor_id = 0x8086, .revision_id = 4};
    ids.device_id = pci_id;
    *found = malloc(sizeof **found);
    **found = (drmDevice){.nodes = nodes, .available_nodes = 1 << DRM_NODE_RENDER, .bustype = DRM_BUS_PCI,
                          .businfo.pci = &place, .deviceinfo.pci = &ids};
    return 0;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr found[], int room) {
    if (found && room) drmGetDevice2(file, flags, found);
    return 1;
}

static int refuse(void) {
    errno = EINVAL;
    return -1;
}

static char *add_mask(char *at, int kind, unsigned count) {
    uint64_t bits = (1ull << count) - 1;
    memcpy(at, &(struct drm_xe_query_topology_mask){.type = kind, .num_bytes = 8}, 8);
    memcpy(at + 8, &bits, 8);
    return at + 16;
}

static int answer(struct drm_xe_device_query *query) {
    union {
        char bytes[512];
        struct drm_xe_query_config config;
        struct drm_xe_query_engines engines;
        struct drm_xe_query_gt_list tiles;
        struct drm_xe_query_mem_regions memory;
    } it = {0};
    size_t size = sizeof it;
    switch (query->query) {
    case DRM_XE_DEVICE_QUERY_CONFIG:
        it.config.num_params = DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY + 1;
        it.config.info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = 4 << 16 | pci_id;
        it.config.info[DRM_XE_QUERY_CONFIG_FLAGS] = own_mib ? DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM : 0;
        it.config.info[DRM_XE_QUERY_CONFIG_MIN_ALIGNMENT] = own_mib ? UNIT : 4096;
        it.config.info[DRM_XE_QUERY_CONFIG_VA_BITS] = 48;
        it.config.info[DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY] = 1;
        break;
    case DRM_XE_DEVICE_QUERY_ENGINES:
        it.engines.num_engines = 1;
        it.engines.engines[0].instance.engine_class = DRM_XE_ENGINE_CLASS_RENDER;
        break;
    case DRM_XE_DEVICE_QUERY_GT_LIST:
        it.tiles.num_gt = 1;
        it.tiles.gt_list[0] = (struct drm_xe_gt){.type = DRM_XE_QUERY_GT_TYPE_MAIN, .reference_clock = 19200000};
        break;
    case DRM_XE_DEVICE_QUERY_MEM_REGIONS:
        it.memory.num_mem_regions = own_mib ? 2 : 1;
        it.memory.mem_regions[0] = (struct drm_xe_mem_region){
            .mem_class = DRM_XE_MEM_REGION_CLASS_SYSMEM, .min_page_size = 4096, .total_size = 16384 * MIB};
        it.memory.mem_regions[1] = (struct drm_xe_mem_region){
            .mem_class = DRM_XE_MEM_REGION_CLASS_VRAM, .instance = 1, .min_page_size = UNIT,
            .total_size = own_mib * MIB, .cpu_visible_size = reachable_mib * MIB};
        break;
    case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY: {
        char *end = add_mask(it.bytes, DRM_XE_TOPO_DSS_GEOMETRY, subslices);
        end = add_mask(end, DRM_XE_TOPO_DSS_COMPUTE, subslices);
        end = add_mask(end, DRM_XE_TOPO_L3_BANK, 8);
        size = add_mask(end, DRM_XE_TOPO_EU_PER_DSS, 16) - it.bytes;
        break;
    }
    case DRM_XE_DEVICE_QUERY_HWCONFIG: {
        // Each entry is a key, a count and a value. Mesa's own tables have the rest.
        enum { UNITS_PER_SUBSLICE = 3, THREADS_PER_UNIT = 15 };
        uint32_t entries[] = {UNITS_PER_SUBSLICE, 1, 16, THREADS_PER_UNIT, 1, 8};
        memcpy(it.bytes, entries, size = sizeof entries);
        break;
    }
    default:
        return refuse();
    }
    if (query->size) memcpy((void *)query->data, &it, size);
    query->size = size;
    return 0;
}

static void name_driver(struct drm_version *version) {
    if (version->name_len) memcpy(version->name, "xe", 2);
    if (version->date_len) *version->date = '0';
    if (version->desc_len) *version->desc = '-';
    version->name_len = 2;
    version->date_len = version->desc_len = 1;
}

// What is not named here succeeds, and does nothing.
int ioctl(int descriptor, unsigned long request, void *data) {
    struct stat about;
    if (fstat(descriptor, &about) || about.st_ino != file_id || !S_ISREG(about.st_mode))
        return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, data);
    struct drm_xe_gem_create *allocation = data;
    struct drm_xe_gem_mmap_offset *mapping = data;
    switch ((uint32_t)request) {
    case DRM_IOCTL_XE_DEVICE_QUERY: return answer(data);
    case DRM_IOCTL_XE_OBSERVATION:
    case DRM_IOCTL_PRIME_HANDLE_TO_FD: return refuse();
    case DRM_IOCTL_VERSION: name_driver(data); break;
    case DRM_IOCTL_GET_CAP: ((struct drm_get_cap *)data)->value = 1; break;
    case DRM_IOCTL_SYNCOBJ_CREATE: ((struct drm_syncobj_create *)data)->handle = next_handle++; break;
    case DRM_IOCTL_XE_VM_CREATE: ((struct drm_xe_vm_create *)data)->vm_id = next_handle++; break;
    case DRM_IOCTL_XE_EXEC_QUEUE_CREATE: ((struct drm_xe_exec_queue_create *)data)->exec_queue_id = next_handle++; break;
    case DRM_IOCTL_XE_GEM_CREATE: allocation->handle = atomic_fetch_add(&next_handle, allocation->size / UNIT + 1); break;
    case DRM_IOCTL_XE_GEM_MMAP_OFFSET: mapping->offset = mapping->handle * UNIT; break;
    }
    return 0;
}

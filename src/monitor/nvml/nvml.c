/* libnvidia-ml, answered from MTML. The numbers and layouts are those of NVIDIA's Python binding.
 * A device's handle is its index plus one. */
#include "monitor/monitor.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum {
    SUCCESS = 0,
    UNINITIALIZED = 1,
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6,
    INSUFFICIENT_SIZE = 7,
    DRIVER_NOT_LOADED = 9,
};
enum { CLOCK_GRAPHICS, CLOCK_SM, CLOCK_MEMORY };

typedef uintptr_t handle;

typedef struct {
    unsigned long long total, free, used;
} memory_v1;

typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} memory_v2;

typedef struct {
    unsigned gpu, memory;
} utilization;

typedef struct {
    unsigned version, sensor;
    int celsius;
} temperature;

typedef struct {
    char short_address[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char address[32];
} pci_info;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ada_monitor *monitor; /* never closed, so that a thread may read while another shuts down */
static _Atomic unsigned users;

static int check(const void *out) {
    if (!users) {
        return UNINITIALIZED;
    }
    return out ? SUCCESS : INVALID_ARGUMENT;
}

static int check_device(handle device, const void *out) {
    return check(users && device - 1 < ada_monitor_count(monitor) ? out : NULL);
}

static int read_wide(handle device, ada_reading reading, unsigned long long *out) {
    uint64_t value = 0;
    int status = check_device(device, out);
    if (status || !ada_monitor_read(monitor, (unsigned)device - 1, reading, &value)) {
        return status ? status : NOT_SUPPORTED;
    }
    *out = value;
    return SUCCESS;
}

static int read_number(handle device, ada_reading reading, unsigned *out) {
    unsigned long long value = 0;
    int status = read_wide(device, reading, out ? &value : NULL);
    if (!status && out) {
        *out = (unsigned)value;
    }
    return status;
}

static int read_text(handle device, ada_monitor_label label, char *out, unsigned size) {
    char text[ADA_MONITOR_TEXT_SIZE];
    int status = label == ADA_TEXT_DRIVER ? check(out) : check_device(device, out);
    if (status || !ada_monitor_text(monitor, (unsigned)device - 1, label, text)) {
        return status ? status : NOT_SUPPORTED;
    }
    return (unsigned)snprintf(out, size, "%s", text) < size ? SUCCESS : INSUFFICIENT_SIZE;
}

static int find(const char *id, handle *device) {
    unsigned card = 0;
    int status = check(id ? device : NULL);
    if (status || !ada_monitor_find(monitor, id, &card)) {
        return status ? status : NOT_FOUND;
    }
    *device = card + 1;
    return SUCCESS;
}

EXPORT int nvmlInit_v2(void) {
    const char *why = NULL;
    pthread_mutex_lock(&lock);
    monitor = monitor ? monitor : ada_monitor_open(&why);
    int status = monitor ? SUCCESS : DRIVER_NOT_LOADED;
    users += status == SUCCESS;
    pthread_mutex_unlock(&lock);
    return status;
}

EXPORT int nvmlInitWithFlags(unsigned flags) {
    (void)flags;
    return nvmlInit_v2();
}

EXPORT int nvmlShutdown(void) {
    pthread_mutex_lock(&lock);
    int status = users ? SUCCESS : UNINITIALIZED;
    users -= status == SUCCESS;
    pthread_mutex_unlock(&lock);
    return status;
}

EXPORT const char *nvmlErrorString(int status) {
    static const char *const texts[] = {
        [SUCCESS] = "Success",
        [UNINITIALIZED] = "Uninitialized",
        [INVALID_ARGUMENT] = "Invalid Argument",
        [NOT_SUPPORTED] = "Not Supported",
        [NOT_FOUND] = "Not Found",
        [INSUFFICIENT_SIZE] = "Insufficient Size",
        [DRIVER_NOT_LOADED] = "Driver Not Loaded",
    };
    return status >= 0 && status <= DRIVER_NOT_LOADED && texts[status] ? texts[status]
                                                                       : "Unknown Error";
}

EXPORT int nvmlSystemGetDriverVersion(char *version, unsigned size) {
    return read_text(0, ADA_TEXT_DRIVER, version, size);
}

EXPORT int nvmlSystemGetCudaDriverVersion_v2(int *version) {
    ada_identity identity;
    if (!version || ada_identity_of((ada_number){0}, &identity)) {
        return INVALID_ARGUMENT;
    }
    *version = (identity.cuda.major * 1000) + (identity.cuda.minor * 10);
    return SUCCESS;
}

EXPORT int nvmlDeviceGetCount_v2(unsigned *count) {
    int status = check(count);
    if (!status) {
        *count = ada_monitor_count(monitor);
    }
    return status;
}

EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index, handle *device) {
    int status = check_device((handle)index + 1, device);
    if (!status) {
        *device = (handle)index + 1;
    }
    return status;
}

EXPORT int nvmlDeviceGetHandleByUUID(const char *uuid, handle *device) {
    return find(uuid, device);
}

EXPORT int nvmlDeviceGetHandleByPciBusId_v2(const char *address, handle *device) {
    return find(address, device);
}

EXPORT int nvmlDeviceGetIndex(handle device, unsigned *index) {
    int status = check_device(device, index);
    if (!status) {
        *index = (unsigned)device - 1;
    }
    return status;
}

EXPORT int nvmlDeviceIsMigDeviceHandle(handle device, unsigned *is_mig) {
    int status = check_device(device, is_mig);
    if (!status) {
        *is_mig = 0;
    }
    return status;
}

EXPORT int nvmlDeviceGetName(handle device, char *name, unsigned size) {
    return read_text(device, ADA_TEXT_NAME, name, size);
}

EXPORT int nvmlDeviceGetUUID(handle device, char *uuid, unsigned size) {
    return read_text(device, ADA_TEXT_UUID, uuid, size);
}

EXPORT int nvmlDeviceGetSerial(handle device, char *serial, unsigned size) {
    return read_text(device, ADA_TEXT_SERIAL, serial, size);
}

EXPORT int nvmlDeviceGetPciInfo_v3(handle device, pci_info *info) {
    ada_pci_info pci = {0};
    int status = check_device(device, info);
    if (status || !ada_monitor_pci(monitor, (unsigned)device - 1, &pci)) {
        return status ? status : NOT_SUPPORTED;
    }
    *info = (pci_info){"", pci.domain, pci.bus, pci.device, pci.device_id, pci.subsystem_id, ""};
    snprintf(info->short_address, sizeof info->short_address, "%04X:%02X:%02X.0",
             (uint16_t)pci.domain, (uint8_t)pci.bus, (uint8_t)pci.device);
    return read_text(device, ADA_TEXT_BUS_ID, info->address, sizeof info->address);
}

EXPORT int nvmlDeviceGetCudaComputeCapability(handle device, int *major, int *minor) {
    ada_number capability = {0};
    int status = check_device(device, major ? minor : NULL);
    pthread_mutex_lock(&lock);
    if (!status && !ada_monitor_capability(monitor, &capability)) {
        status = NOT_SUPPORTED;
    }
    pthread_mutex_unlock(&lock);
    if (!status) {
        *major = capability.major;
        *minor = capability.minor;
    }
    return status;
}

EXPORT int nvmlDeviceGetMemoryInfo(handle device, memory_v1 *memory) {
    int status = check_device(device, memory);
    status = status ? status : read_wide(device, ADA_READ_MEMORY_TOTAL, &memory->total);
    status = status ? status : read_wide(device, ADA_READ_MEMORY_USED, &memory->used);
    if (!status) {
        memory->free = memory->total - memory->used;
    }
    return status;
}

/* MTML counts what the driver reserves as used. */
EXPORT int nvmlDeviceGetMemoryInfo_v2(handle device, memory_v2 *memory) {
    memory_v1 plain = {0};
    int status = nvmlDeviceGetMemoryInfo(device, memory ? &plain : NULL);
    if (!status && memory) {
        *memory = (memory_v2){memory->version, plain.total, 0, plain.free, plain.used};
    }
    return status;
}

EXPORT int nvmlDeviceGetUtilizationRates(handle device, utilization *rates) {
    int status = check_device(device, rates);
    status = status ? status : read_number(device, ADA_READ_GPU_PERCENT, &rates->gpu);
    return status ? status : read_number(device, ADA_READ_MEMORY_PERCENT, &rates->memory);
}

EXPORT int nvmlDeviceGetTemperature(handle device, unsigned sensor, unsigned *celsius) {
    return sensor == 0 ? read_number(device, ADA_READ_CELSIUS, celsius) : NOT_SUPPORTED;
}

EXPORT int nvmlDeviceGetTemperatureV(handle device, temperature *reading) {
    return reading
               ? nvmlDeviceGetTemperature(device, reading->sensor, (unsigned *)&reading->celsius)
               : INVALID_ARGUMENT;
}

EXPORT int nvmlDeviceGetFanSpeed(handle device, unsigned *percent) {
    return read_number(device, ADA_READ_FAN_PERCENT, percent);
}

EXPORT int nvmlDeviceGetPowerUsage(handle device, unsigned *milliwatts) {
    return read_number(device, ADA_READ_MILLIWATTS, milliwatts);
}

EXPORT int nvmlDeviceGetClockInfo(handle device, unsigned clock, unsigned *megahertz) {
    ada_reading reading = clock == CLOCK_MEMORY ? ADA_READ_MEMORY_CLOCK : ADA_READ_GPU_CLOCK;
    return clock <= CLOCK_MEMORY ? read_number(device, reading, megahertz) : NOT_SUPPORTED;
}

EXPORT int nvmlDeviceGetMaxClockInfo(handle device, unsigned clock, unsigned *megahertz) {
    ada_reading reading =
        clock == CLOCK_MEMORY ? ADA_READ_MEMORY_MAX_CLOCK : ADA_READ_GPU_MAX_CLOCK;
    return clock <= CLOCK_MEMORY ? read_number(device, reading, megahertz) : NOT_SUPPORTED;
}

/* Names without a version, for older bindings. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name`
#define SAME(name, target) EXPORT extern __typeof__(target) name __attribute__((alias(#target)))
SAME(nvmlInit, nvmlInit_v2);
SAME(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);
SAME(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);
SAME(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);
SAME(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);

#define UNSUPPORTED(name)     \
    EXPORT int name(void) {   \
        return NOT_SUPPORTED; \
    }
#include "monitor/nvml/unsupported.def"

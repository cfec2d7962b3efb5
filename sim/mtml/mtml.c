/* libmtml. It sees the whole machine, whatever MUSA_VISIBLE_DEVICES hides. A simulated card has no
 * temperature and draws no power. */
#include "card/ledger.h"

#include <mtml.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct MtmlGpu {
    const MtmlDevice *device;
};

struct MtmlMemory {
    const MtmlDevice *device;
};

struct MtmlDevice {
    const ada_sim_machine *machine;
    int index;
    MtmlGpu gpu;
    MtmlMemory memory;
};

struct MtmlSystem {
    char unused;
};

struct MtmlLibrary {
    ada_sim_machine machine;
    MtmlSystem system;
    MtmlDevice devices[ADA_SIM_MAX_DEVICES];
};

#define REQUIRE(condition)                  \
    if (!(condition)) {                     \
        return MTML_ERROR_INVALID_ARGUMENT; \
    }

static MtmlReturn check(const void *handle) {
    return handle ? MTML_SUCCESS : MTML_ERROR_INVALID_ARGUMENT;
}

static MtmlReturn give_text(const char *text, char *out, unsigned size) {
    REQUIRE(out);
    if (strlen(text) >= size) {
        return MTML_ERROR_INSUFFICIENT_SIZE;
    }
    memcpy(out, text, strlen(text) + 1);
    return MTML_SUCCESS;
}

static MtmlReturn read_usage(const MtmlDevice *device, ada_sim_usage *usage) {
    bool done = ada_sim_ledger_read(device->machine, device->index, usage);
    return done ? MTML_SUCCESS : MTML_ERROR_DRIVER_FAILURE;
}

MtmlReturn mtmlLibraryInit(MtmlLibrary **library) {
    REQUIRE(library);
    ada_sim_settings settings = ada_sim_settings_from_environment();
    settings.visible = NULL;
    ada_sim_machine machine = ada_sim_machine_parse(settings);
    if (*machine.fault) {
        fprintf(stderr, "libmtml: %s\n", machine.fault);
        return MTML_ERROR_DRIVER_NOT_LOADED;
    }
    MtmlLibrary *self = *library = calloc(1, sizeof *self);
    if (!self) {
        return MTML_ERROR_INSUFFICIENT_MEMORY;
    }
    self->machine = machine;
    for (int index = 0; index < machine.device_count; index++) {
        MtmlDevice *device = &self->devices[index];
        *device = (MtmlDevice){&self->machine, index, {device}, {device}};
    }
    return MTML_SUCCESS;
}

MtmlReturn mtmlLibraryShutDown(MtmlLibrary *library) {
    REQUIRE(library);
    free(library);
    return MTML_SUCCESS;
}

MtmlReturn mtmlLibraryCountDevice(const MtmlLibrary *library, unsigned *count) {
    REQUIRE(library && count);
    *count = (unsigned)library->machine.device_count;
    return MTML_SUCCESS;
}

MtmlReturn mtmlLibraryInitDeviceByIndex(MtmlLibrary *library, unsigned index, MtmlDevice **device) {
    REQUIRE(library && device && index < (unsigned)library->machine.device_count);
    *device = &library->devices[index];
    return MTML_SUCCESS;
}

MtmlReturn mtmlLibraryFreeDevice(MtmlDevice *device) {
    return check(device);
}

MtmlReturn mtmlLibraryInitSystem(MtmlLibrary *library, MtmlSystem **system) {
    REQUIRE(library && system);
    *system = &library->system;
    return MTML_SUCCESS;
}

MtmlReturn mtmlLibraryFreeSystem(MtmlSystem *system) {
    return check(system);
}

/* The simulator is its own driver. */
MtmlReturn mtmlSystemGetDriverVersion(const MtmlSystem *system, char *version, unsigned size) {
    REQUIRE(system);
    return give_text(ADA_VERSION, version, size);
}

const char *mtmlErrorString(MtmlReturn error) {
    switch (error) {
    case MTML_SUCCESS:
        return "Success";
    case MTML_ERROR_DRIVER_NOT_LOADED:
        return "Driver Not Loaded";
    case MTML_ERROR_INVALID_ARGUMENT:
        return "Invalid Argument";
    case MTML_ERROR_NOT_SUPPORTED:
        return "Not Supported";
    default:
        return "Unknown Error";
    }
}

MtmlReturn mtmlDeviceGetIndex(const MtmlDevice *device, unsigned *index) {
    REQUIRE(device && index);
    *index = (unsigned)device->index;
    return MTML_SUCCESS;
}

MtmlReturn mtmlDeviceGetName(const MtmlDevice *device, char *name, unsigned size) {
    REQUIRE(device);
    return give_text(device->machine->model->name, name, size);
}

MtmlReturn mtmlDeviceGetUUID(const MtmlDevice *device, char *uuid, unsigned size) {
    REQUIRE(device);
    char bytes[ADA_SIM_UUID_SIZE];
    char text[48];
    char *at = text;
    ada_sim_card_uuid(device->index, bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;
        at += sprintf(at, "%s%02x", starts_group ? "-" : "", (unsigned char)bytes[i]);
    }
    return give_text(text, uuid, size);
}

MtmlReturn mtmlDeviceGetPciInfo(const MtmlDevice *device, MtmlPciInfo *info) {
    REQUIRE(device && info);
    *info = (MtmlPciInfo){.bus = (unsigned)ada_sim_card_bus(device->index)};
    snprintf(info->sbdf, sizeof info->sbdf, "00000000:%02x:00.0", info->bus);
    return MTML_SUCCESS;
}

MtmlReturn mtmlDeviceGetPowerUsage(const MtmlDevice *device, const unsigned *milliwatts) {
    REQUIRE(device && milliwatts);
    return MTML_ERROR_NOT_SUPPORTED;
}

MtmlReturn mtmlDeviceInitGpu(MtmlDevice *device, MtmlGpu **gpu) {
    REQUIRE(device && gpu);
    *gpu = &device->gpu;
    return MTML_SUCCESS;
}

MtmlReturn mtmlDeviceFreeGpu(MtmlGpu *gpu) {
    return check(gpu);
}

MtmlReturn mtmlDeviceInitMemory(MtmlDevice *device, MtmlMemory **memory) {
    REQUIRE(device && memory);
    *memory = &device->memory;
    return MTML_SUCCESS;
}

MtmlReturn mtmlDeviceFreeMemory(MtmlMemory *memory) {
    return check(memory);
}

MtmlReturn mtmlGpuGetUtilization(const MtmlGpu *gpu, unsigned *percent) {
    REQUIRE(gpu && percent);
    ada_sim_usage usage = {0};
    MtmlReturn result = read_usage(gpu->device, &usage);
    *percent = usage.busy_percent;
    return result;
}

MtmlReturn mtmlGpuGetTemperature(const MtmlGpu *gpu, const unsigned *celsius) {
    REQUIRE(gpu && celsius);
    return MTML_ERROR_NOT_SUPPORTED;
}

MtmlReturn mtmlGpuGetMaxClock(const MtmlGpu *gpu, unsigned *megahertz) {
    REQUIRE(gpu && megahertz);
    *megahertz = (unsigned)gpu->device->machine->model->clock_kilohertz.value / 1000;
    return MTML_SUCCESS;
}

MtmlReturn mtmlGpuGetClock(const MtmlGpu *gpu, unsigned *megahertz) {
    return mtmlGpuGetMaxClock(gpu, megahertz);
}

MtmlReturn mtmlMemoryGetTotal(const MtmlMemory *memory, unsigned long long *bytes) {
    REQUIRE(memory && bytes);
    *bytes = memory->device->machine->capacity;
    return MTML_SUCCESS;
}

MtmlReturn mtmlMemoryGetUsed(const MtmlMemory *memory, unsigned long long *bytes) {
    REQUIRE(memory && bytes);
    ada_sim_usage usage = {0};
    MtmlReturn result = read_usage(memory->device, &usage);
    *bytes = usage.memory;
    return result;
}

MtmlReturn mtmlMemoryGetUtilization(const MtmlMemory *memory, unsigned *percent) {
    REQUIRE(memory && percent);
    ada_sim_usage usage = {0};
    MtmlReturn result = read_usage(memory->device, &usage);
    *percent = (unsigned)(100 * usage.memory / memory->device->machine->capacity);
    return result;
}

#include "redirect/device.h"

#include "redirect/got.h"

#include <stdbool.h>
#include <string.h>

/* c10::Device. */
typedef struct {
    int8_t type;
    int8_t index;
} device;
typedef void (*constructor)(device *self, const void *string);

/* libstdc++'s std::__cxx11::string, while it is short. */
typedef struct {
    const char *text;
    size_t length;
    char local[16];
} short_string;

/* The complete and the base constructor, under each of libstdc++'s std::string ABIs. */
#define NEW_STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define CONSTRUCTORS(X)                    \
    X(0, "_ZN3c106DeviceC1ERK" NEW_STRING) \
    X(1, "_ZN3c106DeviceC2ERK" NEW_STRING) \
    X(2, "_ZN3c106DeviceC1ERKSs")          \
    X(3, "_ZN3c106DeviceC2ERKSs")
enum { NEW_STRING_CONSTRUCTORS = 2, CONSTRUCTOR_COUNT = 4 };

static ada_got_hook hooks[CONSTRUCTOR_COUNT];
static ada_got_patch patch = {.hooks = hooks, .hook_count = CONSTRUCTOR_COUNT};
static int8_t from_type, to_type;

#define SHORT_STRING(self, text) {(self).local, sizeof(text) - 1, text}
#define NUMBERED(i) SHORT_STRING(numbered[i], "musa:" #i)
static const short_string plain = SHORT_STRING(plain, "musa");
static const short_string numbered[] = {NUMBERED(0), NUMBERED(1), NUMBERED(2), NUMBERED(3),
                                        NUMBERED(4), NUMBERED(5), NUMBERED(6), NUMBERED(7)};

/* torch parses "musa" sooner than "cuda", so the usual spellings are changed beforehand. */
static inline const short_string *respell(const short_string *name) {
    if (name->length == 4 && memcmp(name->text, "cuda", 4) == 0) {
        return &plain;
    }
    if (name->length == 6 && memcmp(name->text, "cuda:", 5) == 0) {
        size_t index = (size_t)(name->text[5] - '0');
        return index < sizeof numbered / sizeof *numbered ? &numbered[index] : name;
    }
    return name;
}

/* A bad string makes the original throw; this file has unwind tables so that it can. */
static inline void construct(int which, device *self, const void *string) {
    if (which < NEW_STRING_CONSTRUCTORS) {
        string = respell(string);
    }
    ((constructor)hooks[which].original)(self, string);
    if (self->type == from_type) {
        self->type = to_type;
    }
}

#define DEFINE_HOOK(i, symbol)                                    \
    static void construct_##i(device *self, const void *string) { \
        construct(i, self, string);                               \
    }
CONSTRUCTORS(DEFINE_HOOK)

static const char *describe(int error) {
    return error ? strerror(error) : NULL;
}

const char *ada_redirect_install(const char *library, int8_t from, int8_t to) {
    bool found = false;
#define FIND_ORIGINAL(i, symbol)                                                                   \
    hooks[i] = (ada_got_hook){symbol, ada_got_find(library, symbol), (ada_function)construct_##i}; \
    found = found || hooks[i].original;
    CONSTRUCTORS(FIND_ORIGINAL)
    if (!found) {
        return "the library is not loaded, or does not export c10::Device::Device(std::string)";
    }
    from_type = from;
    to_type = to;
    const char *cause = describe(ada_got_apply(&patch));
    if (!cause && !patch.slots) {
        cause = "no loaded library calls c10::Device::Device(std::string) through the linker";
    }
    if (cause) {
        ada_got_undo(&patch);
    }
    return cause;
}

const char *ada_redirect_rescan(void) {
    return patch.slots ? describe(ada_got_apply(&patch)) : NULL;
}

const char *ada_redirect_undo(void) {
    return describe(ada_got_undo(&patch));
}

size_t ada_redirect_slots(void) {
    return patch.slots;
}

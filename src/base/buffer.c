#include "base/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool ada_buffer_reserve(ada_buffer *self, size_t extra) {
    if (self->failed || extra < self->capacity - self->length) {
        return !self->failed;
    }
    size_t capacity = self->length + extra + 64;
    capacity = capacity > 2 * self->capacity ? capacity : 2 * self->capacity;
    char *data = extra < SIZE_MAX / 4 ? realloc(self->data, capacity) : NULL;
    if (!data) {
        self->failed = true;
        return false;
    }
    self->data = data;
    self->capacity = capacity;
    return true;
}

bool ada_buffer_add(ada_buffer *self, const void *bytes, size_t length) {
    if (!ada_buffer_reserve(self, length)) {
        return false;
    }
    if (length) {
        memcpy(self->data + self->length, bytes, length);
    }
    self->length += length;
    self->data[self->length] = '\0';
    return true;
}

bool ada_buffer_add_text(ada_buffer *self, const char *text) {
    return ada_buffer_add(self, text, strlen(text));
}

bool ada_buffer_format(ada_buffer *self, const char *format, ...) {
    /* The first try nearly always fits; the second knows the length. */
    for (size_t needed = 128; ada_buffer_reserve(self, needed);) {
        size_t room = self->capacity - self->length;
        va_list arguments;
        va_start(arguments, format);
        needed = (size_t)vsnprintf(self->data + self->length, room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            self->length += needed;
            return true;
        }
    }
    return false;
}

void ada_buffer_clear(ada_buffer *self) {
    self->length = 0;
    self->failed = false;
}

void ada_buffer_free(ada_buffer *self) {
    free(self->data);
    *self = (ada_buffer){0};
}

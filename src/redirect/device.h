/* Makes PyTorch read the device string "cuda" as MUSA.
 *
 * Every device string passes through c10::Device::Device(const std::string &). Its callers are
 * pointed at a function that runs it, then changes a CUDA result's type.
 * The caller keeps two threads from using these functions at once. */
#ifndef ADA_REDIRECT_DEVICE_H
#define ADA_REDIRECT_DEVICE_H

#include <stddef.h>
#include <stdint.h>

/* Switches the redirect on. `library` is the loaded library that defines the constructor, and it
 * knows "musa" already; `from` and `to` are its c10::DeviceType values. Returns NULL, or the cause
 * of a failure, after which nothing is redirected. */
const char *ada_redirect_install(const char *library, int8_t from, int8_t to);

/* Extends the redirect, if it is on, to libraries loaded since. Returns NULL or the cause. */
const char *ada_redirect_rescan(void);

/* Switches the redirect off. Returns NULL or the cause. */
const char *ada_redirect_undo(void);

/* The number of slots that were rewritten; 0 while the redirect is off. */
size_t ada_redirect_slots(void);

#endif

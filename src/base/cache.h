/* Where torchada keeps what it can make again, and how processes take turns there.
 *
 * The simulator has a copy of this object, and calls it through ctypes. */
#ifndef ADA_BASE_CACHE_H
#define ADA_BASE_CACHE_H

#include <stdbool.h>

#ifdef ADA_CACHE_EXPORTED
#pragma GCC visibility push(default)
#endif

/* TORCHADA_CACHE_DIR, or else torchada's folder in the user's cache; NULL if there is no home
 * folder. It may not exist yet. The text is good until this thread's next call. */
const char *ada_cache_folder(void);

/* Waits for the lock of an open file or folder. The lock dies with its process. Returns false if a
 * signal came (EINTR), or if the file system has no locks. */
bool ada_lock(int fd);

#ifdef ADA_CACHE_EXPORTED
#pragma GCC visibility pop
#endif

#endif

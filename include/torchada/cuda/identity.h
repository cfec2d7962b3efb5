/* What the headers of this folder share. They define, under CUDA's own names, the functions whose
 * numbers differ on MUSA. A project's own macro of such a name wins. They are C, and are compiled
 * against the user's SDK.
 *
 * Whoever includes them defines the identity, from the table in src/identity:
 *   TORCHADA_RELEASE(n)      the release, as in CUDART_VERSION, where MUSA's is n
 *   TORCHADA_CAPABILITY(n)   the capability of a card whose __MUSA_ARCH__ is n, such as 890
 *   TORCHADA_KERNEL_ARCH(n)  __CUDA_ARCH__ in the kernels for that card */
#ifndef TORCHADA_CUDA_IDENTITY_H
#define TORCHADA_CUDA_IDENTITY_H

/* A program that opens libraries as it runs may not be linked to them. */
#ifdef TORCHADA_USES_LOOKUP
#define TORCHADA_SPELLING(symbol) #symbol
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define TORCHADA_CALL(Result, symbol, parameters)                           \
    ((Result(*) parameters) __extension__({                                 \
        static void *known;                                                 \
        void *found = __atomic_load_n(&known, __ATOMIC_ACQUIRE);            \
        found = found ? found : torchada_symbol(TORCHADA_SPELLING(symbol)); \
        __atomic_store_n(&known, found, __ATOMIC_RELEASE);                  \
        found;                                                              \
    }))
/* NOLINTEND(bugprone-macro-parentheses) */
#else
#define TORCHADA_CALL(Result, symbol, parameters) symbol
#endif

/* The S4000 reports 128, while its shuffles and votes span 32. */
enum { TORCHADA_WARP_SIZE = 32 };

static __inline__ int torchada_musa_arch(int major, int minor) {
    return major * 100 + minor * 10;
}

static __inline__ void torchada_pose_capability(int *major, int *minor) {
    const int own = torchada_musa_arch(*major, *minor);
    const int posed = TORCHADA_CAPABILITY(own);
    *major = posed / 100;
    *minor = posed / 10 % 10;
}

/* A kernel's ptxVersion and binaryVersion on such a card. */
static __inline__ int torchada_kernel_version(int major, int minor) {
    const int own = torchada_musa_arch(major, minor);
    return TORCHADA_KERNEL_ARCH(own) / 10;
}

#endif

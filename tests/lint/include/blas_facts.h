/* The driver writes such a header from the SDK's own. */
#define TORCHADA_SDK_STATUSES(X) X(MUBLAS_STATUS_SUCCESS)

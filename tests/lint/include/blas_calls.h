/* The driver writes such a header, with a wrapper for each function that the source calls. */
#define TORCHADA_WRAPPED_CALLS(X)

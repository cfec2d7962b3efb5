/* `warpSize`, which is 32 in CUDA and 128 on mp_21 and mp_22, whose shuffles still span 32. */
#ifndef ADA_PORT_WARPS_H
#define ADA_PORT_WARPS_H

#include "port/state.h"

void ada_warps_port_size(ada_pass *self, ada_token word);

/* For the other ways in which host code asks. A build converts their answers. */
void ada_warps_check_question(ada_pass *self, ada_token word);

#endif

// Where each part's lambda is in the array that kernels read; see model/free_energy.h.
#pragma once

enum {
    LAMBDA_MASS = 1,
    LAMBDA_COULOMB,
    LAMBDA_VAN_DER_WAALS,
    LAMBDA_BONDED,
    LAMBDA_RESTRAINT,
    LAMBDA_PARTS = LAMBDA_RESTRAINT + 2,
};

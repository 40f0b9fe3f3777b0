// Records of atom migration and halo exchange.
#pragma once

#include "kernels/layout.h"

/// One atom's whole state.
typedef struct {
    float4 position;
    float4 velocity;
    AtomInfo info;
} AtomRecord;

/// The region in which a peer needs one periodic image of this rank's atoms.
typedef struct {
    float4 lower, upper;  // the bounding box of the peer's atoms
    int4 image;           // box vectors along a, b and c; w: the peer
} Zone;

/// An owned slot that a peer has in its halo, and its periodic shift.
typedef struct {
    int slot;
    int a, b, c;
} Export;

/// The atoms in a halo's messages, and the floats for each: three, or four if w must travel too.
typedef struct {
    int exports, imports, width;
} HaloSizes;

/// Extents are found with integer atomics, in units of 1 / EXTENT_SCALE.
enum { EXTENT_SCALE = 1024 };

// Moving whole atoms into and out of slots.
#pragma once

#include "kernels/box.h"
#include "kernels/domain/layout.h"

typedef struct {
    GLOBAL float4* positions;
    GLOBAL float4* velocities;
    GLOBAL AtomInfo* atom_info;
} Slots;

INLINE AtomRecord read_record(Slots slots, int slot) {
    const AtomRecord record = {slots.positions[slot], slots.velocities[slot],
                               slots.atom_info[slot]};
    return record;
}

INLINE void write_record(Slots slots, int slot, AtomRecord record) {
    slots.positions[slot] = record.position;
    slots.velocities[slot] = record.velocity;
    slots.atom_info[slot] = record.info;
}

INLINE void make_padding(Slots slots, int slot) {
    const AtomRecord padding = {
        make_float4(PADDING_POSITION, PADDING_POSITION, PADDING_POSITION, 0.0f),
        make_float4(0.0f, 0.0f, 0.0f, 0.0f),
        {NO_ATOM, 0, 0, 0, 0, 0, 0}};
    write_record(slots, slot, padding);
}

/// `image` counts whole shifts along each box vector.
INLINE float3 shifted(Cell box, float3 position, float3 image) {
    return position + (image.x * box.a + image.y * box.b + image.z * box.c);
}

/// Changes an image along the first `axes` axes so that it takes a position into the brick.
INLINE float3 image_in_brick(Cell box, float3 position, float3 image, int axes) {
    if (axes > 2) image.z -= floor(shifted(box, position, image).z * box.images_per_z);
    if (axes > 1) image.y -= floor(shifted(box, position, image).y * box.inverse.y);
    if (axes > 0) image.x -= floor(shifted(box, position, image).x * box.inverse.x);
    return image;
}

INLINE float4 exported_position(Cell box, Export chosen, float4 position) {
    const float3 image = make_float3((float)chosen.a, (float)chosen.b, (float)chosen.c);
    return with_w(shifted(box, xyz(position), image), position.w);
}

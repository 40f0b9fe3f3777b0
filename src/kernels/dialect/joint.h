#pragma once

// Opens a joint program (gpu/joint_launches.h). The kernel's groups are divided among its parts,
// from JOINT_STARTS on, and each part counts as if it had been launched alone.

INLINE int joint_group_id() {
    return group_id();
}

/// Where this group's part begins, and where it ends.
INLINE int2 groups_of_part() {
    const int starts[] = {JOINT_STARTS};
    int2 range = make_int2(0, group_count());
    UNROLL
    for (int part = 1; part < JOINT_PARTS; ++part) {
        if (group_id() >= starts[part]) range.x = starts[part];
        if (group_id() < starts[part] && group_id() >= starts[part - 1]) range.y = starts[part];
    }
    return range;
}

#undef group_id
#undef group_count
#undef global_id
#undef global_size
#define group_id() (joint_group_id() - groups_of_part().x)
#define group_count() (groups_of_part().y - groups_of_part().x)
#define global_id() (group_id() * JOINT_GROUP_SIZE + local_id())
#define global_size() (group_count() * JOINT_GROUP_SIZE)

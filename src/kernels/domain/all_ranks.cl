// What every rank works out alike from the messages of all.
#include "kernels/status.h"
#include "kernels/sum_layout.h"

/// Where a word of a message belongs in the array. Of a sum's copies, it is the first.
INLINE int place_in_array(int index, int has_copies) {
    return has_copies ? index / SUM_LIMBS * SUM_WORDS + index % SUM_LIMBS : index;
}

/// Leaves zeros.
KERNEL(128)
void take_own_share(GLOBAL long* RESTRICT words, int count, int has_copies,
                    GLOBAL long* RESTRICT share) {
    if (global_id() >= count) return;
    GLOBAL long* first = words + place_in_array(global_id(), has_copies);
    long total = 0;
    for (int copy = 0; copy < (has_copies ? SUM_COPIES : 1); ++copy) {
        total += first[copy * SUM_LIMBS];
        first[copy * SUM_LIMBS] = 0;
    }
    share[global_id()] = total;
}

KERNEL(128)
void add_up_shares(GLOBAL long* RESTRICT words, int count, int has_copies,
                   GLOBAL const long* RESTRICT shares, int share_count) {
    if (global_id() >= count) return;
    long total = 0;
    for (int share = 0; share < share_count; ++share) total += shares[share * count + global_id()];
    words[place_in_array(global_id(), has_copies)] = total;
}

KERNEL(1)
void halt_with_others(GLOBAL const Status* RESTRICT of_ranks, int ranks, GLOBAL Status* status,
                      int step_offset) {
    bool is_outrun = false, has_left_patch = false, has_halted = false;
    for (int rank = 0; rank < ranks; ++rank) {
        is_outrun |= has_outrun_lists(of_ranks + rank);
        has_left_patch |= of_ranks[rank].has_left_patch != 0;
        has_halted |= is_halted(of_ranks + rank);
    }
    if (is_outrun) halt(status, HALT_LISTS_OUTRUN, step_offset, NO_ATOM);
    if (has_left_patch) halt(status, HALT_LIST_OVERFLOW, step_offset, NO_ATOM);
    if (has_halted) halt(status, HALT_ON_ANOTHER_RANK, step_offset, NO_ATOM);
}

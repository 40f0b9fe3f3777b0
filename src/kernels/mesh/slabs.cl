// Moving grid values between a rank's slab of planes and its messages. A team takes one row.

#include "kernels/mesh/patch_layout.h"

#define ROW_FLOATS (2 * PITCH)

INLINE int from_origin(int point, int origin, int period) {
    return point < origin ? point - origin + period : point - origin;
}

/// Where a row of the slab starts in a piece's message, or -1 if the piece does not have it.
INLINE int row_in_piece(Piece piece, int row) {
    const int plane = row / GRID_Y - piece.first_plane;
    const int y = from_origin(row % GRID_Y, piece.patch.origin[1], GRID_Y);
    if (plane < 0 || plane >= piece.planes || y >= piece.patch.size[1]) return -1;
    return piece.offset + (plane * piece.patch.size[1] + y) * piece.patch.row;
}

INLINE float sum_of(float a, float b) {
    return FIXED_POINT_GRID ? as_float(as_int(a) + as_int(b)) : a + b;
}

/// Point x of the row is at `shift` + x in the messages. The same work-item always takes it, so
/// pieces that overlap need no atomics.
INLINE void add_run(GLOBAL float* RESTRICT row, GLOBAL const float* RESTRICT messages, int shift,
                    int begin, int end) {
    for (int x = begin + ((team_lane() - begin) & (TEAM_SIZE - 1)); x < end; x += TEAM_SIZE) {
        row[x] = sum_of(row[x], messages[shift + x]);
    }
}

INLINE void copy_run(GLOBAL const float* RESTRICT row, GLOBAL float* RESTRICT messages, int shift,
                     int begin, int end) {
    for (int x = begin + team_lane(); x < end; x += TEAM_SIZE) messages[shift + x] = row[x];
}

KERNEL(TEAM_GROUP(128))
void add_pieces(GLOBAL float* RESTRICT slab, GLOBAL const float* RESTRICT messages,
                GLOBAL const Piece* RESTRICT pieces, int rows) {
    if (team_id() >= rows) return;
    GLOBAL float* row = slab + team_id() * ROW_FLOATS;
    for (int index = 0; pieces[index].planes > 0; ++index) {
        const Piece piece = pieces[index];
        const int start = row_in_piece(piece, team_id());
        if (start < 0) continue;
        const int origin = piece.patch.origin[0], end = origin + piece.patch.size[0];
        add_run(row, messages, start - origin, origin, min(end, GRID_X));
        add_run(row, messages, start - origin + GRID_X, 0, end - GRID_X);
    }
}

KERNEL(TEAM_GROUP(128))
void cut_pieces(GLOBAL const float* RESTRICT slab, GLOBAL float* RESTRICT messages,
                GLOBAL const Piece* RESTRICT pieces, int rows) {
    if (team_id() >= rows) return;
    GLOBAL const float* row = slab + team_id() * ROW_FLOATS;
    for (int index = 0; pieces[index].planes > 0; ++index) {
        const Piece piece = pieces[index];
        const int start = row_in_piece(piece, team_id());
        if (start < 0) continue;
        const int origin = piece.patch.origin[0], end = origin + piece.patch.size[0];
        copy_run(row, messages, start - origin, origin, min(end, GRID_X));
        copy_run(row, messages, start - origin + GRID_X, 0, end - GRID_X);
    }
}

/// The messages of the transpose hold the slab's rows rank by rank. For each y, `shares` has the
/// first row and the number of rows of the rank that takes it.
KERNEL(TEAM_GROUP(128))
void transpose_rows(GLOBAL float* RESTRICT slab, GLOBAL float* RESTRICT messages,
                    GLOBAL const int2* RESTRICT shares, int planes, int is_outward) {
    const int plane = team_id() / GRID_Y, y = team_id() % GRID_Y;
    if (plane >= planes) return;
    const int2 share = shares[y];
    const int place = share.x * planes + plane * share.y + y - share.x;
    GLOBAL float4* in_slab = (GLOBAL float4*)(slab + team_id() * ROW_FLOATS);
    GLOBAL float4* in_message = (GLOBAL float4*)(messages + place * ROW_FLOATS);
    GLOBAL const float4* from = is_outward ? in_slab : in_message;
    GLOBAL float4* to = is_outward ? in_message : in_slab;
    for (int run = team_lane(); run < ROW_FLOATS / 4; run += TEAM_SIZE) to[run] = from[run];
}

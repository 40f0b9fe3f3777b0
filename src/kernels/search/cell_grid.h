// Indexing a CellGrid.
#pragma once

#include "kernels/box.h"
#include "kernels/search/layout.h"

/// Continuous cell coordinates are position * scale - offset.
typedef struct {
    float3 scale, offset;
} CellMap;

INLINE CellMap cell_map(CellGrid grid, Cell box) {
    CellMap map;
    map.scale = box.inverse * xyz(grid.resolution);
    map.offset = xyz(grid.lower) * xyz(grid.resolution);
    return map;
}

/// The cell of a coordinate along one axis. Safe for any value, even NaN.
INLINE int cell_along(float coordinate, int cells) {
    return (int)fmin(fmax(coordinate, 0.0f), (float)(cells - 1));
}

/// Each column has one more cell than the grid, which stays empty and so marks the column's end.
INLINE int first_cell_of(CellGrid grid, int column) {
    return column * (grid.cells_x + 1);
}

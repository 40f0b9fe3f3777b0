#include "model/system.h"

#include "support/arithmetic.h"

namespace tessera {

int System::atom_count() const {
    int count = 0;
    for (const MoleculeBlock& block : blocks) {
        count += block.count * size_of(molecule_types[block.type].atoms);
    }
    return count;
}

}  // namespace tessera

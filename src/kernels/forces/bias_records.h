// What crosses between the device and a bias: rows of four floats, with the atoms' after these.
#pragma once

enum { FETCHED_BOX = 0, FETCHED_HALT = 3, FETCHED_ATOMS };

/// The virial's first row has the energy as its fourth value, and its second the forces' scale.
/// An atom's row has its force and its number.
enum { PUSHED_VIRIAL = 0, PUSHED_ATOMS = 3 };

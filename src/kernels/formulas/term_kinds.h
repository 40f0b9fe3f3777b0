// The kinds of listed interaction, in the order of GROMACS's energy files. The reader, the host and
// the kernels all take them from here: each defines TERM_KIND, and includes this file.
//
// TERM_KIND(kind, atoms, parameters, energy term)  // the parameters; angles are in radians
TERM_KIND(harmonic_bond, 2, 2, "Bond")                    // b0, k
TERM_KIND(g96_bond, 2, 2, "G96Bond")                      // b0, k
TERM_KIND(morse_bond, 2, 3, "Morse")                      // b0, depth, beta
TERM_KIND(cubic_bond, 2, 3, "Cubic Bonds")                // b0, c2, c3
TERM_KIND(connection, 2, 0, "Connect Bonds")              // none: it only makes exclusions
TERM_KIND(harmonic_potential, 2, 2, "Harmonic Pot.")      // b0, k
TERM_KIND(fene_bond, 2, 2, "FENE Bonds")                  // longest length, k
TERM_KIND(tabulated_bond, 2, 2, "Tab. Bonds")             // the table's number, k
TERM_KIND(tabulated_potential, 2, 2, "Tab. Bonds NC")     // the table's number, k
TERM_KIND(restraint_bond, 2, 4, "Restraint Pot.")         // low, up1, up2, k
TERM_KIND(harmonic_angle, 3, 2, "Angle")                  // theta0, k
TERM_KIND(g96_angle, 3, 2, "G96Angle")                    // theta0, k
TERM_KIND(restricted_angle, 3, 2, "Restr. Angles")        // theta0, k
TERM_KIND(linear_angle, 3, 2, "Lin. Angle")               // a, k
TERM_KIND(bond_cross, 3, 3, "Bond-Cross")                 // r1, r2, k
TERM_KIND(bond_angle_cross, 3, 4, "BA-Cross")             // r1, r2, r3, k
TERM_KIND(urey_bradley, 3, 4, "U-B")                      // theta0, k, r13, k13
TERM_KIND(quartic_angle, 3, 6, "Quartic Angles")          // theta0, c0 to c4
TERM_KIND(tabulated_angle, 3, 2, "Tab. Angles")           // the table's number, k
TERM_KIND(proper_dihedral, 4, 3, "Proper Dih.")           // phi0, k, multiplicity
TERM_KIND(ryckaert_bellemans, 4, 6, "Ryckaert-Bell.")     // c0 to c5
TERM_KIND(restricted_dihedral, 4, 2, "Restr. Dih.")       // phi0, k
TERM_KIND(bending_torsion, 4, 6, "CBT Dih.")              // k, a0 to a4
TERM_KIND(fourier_dihedral, 4, 6, "Fourier Dih.")         // c0 to c5, in Ryckaert-Bellemans form
TERM_KIND(improper_dihedral, 4, 2, "Improper Dih.")       // xi0, k
TERM_KIND(periodic_improper, 4, 3, "Per. Imp. Dih.")      // phi0, k, multiplicity
TERM_KIND(tabulated_dihedral, 4, 2, "Tab. Dih.")          // the table's number, k
TERM_KIND(cmap, 5, 1, "CMAP Dih.")                        // index into System::cmaps
TERM_KIND(pair, 2, 3, "LJ-14")                            // c6, c12, charges times fudgeQQ
TERM_KIND(nonbonded_pair, 2, 3, "LJ (SR)")                // c6, c12, charges: [ pairs_nb ]
TERM_KIND(position_restraint, 1, 3, "Position Rest.")     // kx, ky, kz
TERM_KIND(flat_bottomed_restraint, 1, 3, "Flat-b. P-R.")  // geometry as in topologies, r, k
TERM_KIND(distance_restraint, 2, 6, "Dis. Rest.")         // label, weighting, low, up1, up2, k
TERM_KIND(angle_restraint, 4, 3, "Angle Rest.")           // theta0, k, multiplicity
TERM_KIND(angle_restraint_z, 2, 3, "Angle Rest. Z")       // theta0, k, multiplicity
TERM_KIND(dihedral_restraint, 4, 3, "Dih. Rest.")         // phi0, half-width, k

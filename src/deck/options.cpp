#include "deck/options.h"

#include "model/pull.h"

namespace tessera::deck {
namespace {

using Support = MdpOption::Support;
using Text = std::string_view;

constexpr MdpOption value(Text name, Text fallback, Text remark = "") {
    return {Support::honoured, name, fallback, "", "", remark};
}

/// The first keyword is the default.
constexpr MdpOption choice(Text name, Text keywords, Text refused = "", Text remark = "") {
    return {Support::honoured, name,    keywords.substr(0, keywords.find(' ')),
            keywords,          refused, remark};
}

constexpr MdpOption flag(Text name) {
    return choice(name, "no yes");
}

constexpr MdpOption ignored(Text names, Text why) {
    return {Support::ignored, names, "", "", "", why};
}

constexpr MdpOption off_only(Text name, Text off, Text method) {
    return {Support::off_only, name, off, "", "", method};
}

constexpr MdpOption renamed(Text name, Text present_name) {
    return {Support::renamed, name, present_name};
}

constexpr MdpOption option_table[] = {
    value("include", "", "`-IFOLDER`, relative to the mdp file or else to the working folder"),
    value("define", "", "`-DNAME` or `-DNAME=VALUE`"),
    choice("integrator", "md md-vv sd steep cg", "md-vv-avek bd l-bfgs nm tpi tpic mimic sd2"),
    value("tinit", "0"),
    value("dt", "0.001"),
    value("nsteps", "0", "-1 for no limit"),
    value("init-step", "0"),
    value("mass-repartition-factor", "1"),
    choice("comm-mode", "linear angular none", "linear-acceleration-correction"),
    value("nstcomm", "100"),
    value("comm-grps", ""),
    value("ld-seed", "-1", "-1 draws a seed"),
    value("emtol", "10"),
    value("emstep", "0.01"),
    value("nstcgsteep", "1000"),

    value("nstxout", "0"),
    value("nstvout", "0"),
    value("nstfout", "0"),
    value("nstlog", "1000"),
    value("nstcalcenergy", "100"),
    value("nstenergy", "1000"),
    value("nstxout-compressed", "0"),
    value("compressed-x-precision", "1000"),
    value("compressed-x-grps", ""),
    value("energygrps", ""),

    choice("cutoff-scheme", "Verlet", "group"),
    choice("pbc", "xyz xy", "no screw", "`xy` needs two [walls](methods.md#slabs)"),
    flag("periodic-molecules"),
    value("verlet-buffer-tolerance", "0.005"),
    value("verlet-buffer-pressure-tolerance", "0.5"),
    value("nstlist", "10", "binding only with `verlet-buffer-tolerance = -1`"),
    value("rlist", "1", "binding only with `verlet-buffer-tolerance = -1`"),

    choice("coulombtype", "cut-off reaction-field reaction-field-zero PME PME-switch",
           "Ewald P3M-AD FMM user PME-user PME-user-switch shift switch Poisson "
           "generalized-reaction-field reaction-field-nec encad-shift",
           "`PME-switch` means PME, as in GROMACS's Verlet scheme"),
    choice("coulomb-modifier", "potential-shift potential-shift-Verlet none",
           "potential-switch force-switch exact-cutoff"),
    value("rcoulomb", "1"),
    value("epsilon-r", "1", "0 means infinity"),
    value("epsilon-rf", "0", "0 means infinity"),
    choice("vdwtype", "cut-off PME shift switch", "user encad-shift",
           "`shift` means force-switch, and `switch` potential-switch"),
    choice("vdw-modifier",
           "potential-shift potential-shift-Verlet none potential-switch force-switch",
           "exact-cutoff"),
    value("rvdw-switch", "0"),
    value("rvdw", "1"),
    choice("DispCorr", "no Ener EnerPres AllEner AllEnerPres"),
    value("fourierspacing", "0.12"),
    value("fourier-nx", "0"),
    value("fourier-ny", "0"),
    value("fourier-nz", "0"),
    value("pme-order", "4", "4 to 6"),
    value("ewald-rtol", "1e-5"),
    value("ewald-rtol-lj", "1e-3"),
    choice("lj-pme-comb-rule", "geometric", "Lorentz-Berthelot"),
    choice("ewald-geometry", "3d 3dc"),
    value("epsilon-surface", "0", "only 0 with PME"),
    value("electric-field-x", "0 0 0 0", "amplitude, frequency, peak time and width"),
    value("electric-field-y", "0 0 0 0"),
    value("electric-field-z", "0 0 0 0"),

    choice("tcoupl", "no Berendsen v-rescale Nose-Hoover yes", "Andersen Andersen-massive",
           "`yes` means Berendsen"),
    value("nsttcouple", "-1", "-1 has it [chosen](methods.md#coupling)"),
    value("nh-chain-length", "10", "1 with leap-frog"),
    flag("print-nose-hoover-chain-variables"),
    value("tc-grps", ""),
    value("tau-t", ""),
    value("ref-t", ""),
    value("annealing", "", "`no`, `single` or `periodic` for each group"),
    value("annealing-npoints", ""),
    value("annealing-time", ""),
    value("annealing-temp", ""),
    choice("ensemble-temperature-setting", "auto constant variable not-available", "",
           "[C-rescale's temperature](methods.md#coupling)"),
    value("ensemble-temperature", "-1", "only with `constant`"),
    choice("pcoupl", "no Berendsen C-rescale Parrinello-Rahman isotropic", "MTTK",
           "`isotropic` means Berendsen"),
    choice("pcoupltype", "isotropic semiisotropic anisotropic surface-tension"),
    value("nstpcouple", "-1", "-1 has it [chosen](methods.md#coupling)"),
    value("tau-p", "1", "5 in GROMACS since 2024"),
    value("compressibility", ""),
    value("ref-p", ""),
    choice("refcoord-scaling", "no all com"),
    flag("gen-vel"),
    value("gen-temp", "300"),
    value("gen-seed", "-1", "-1 draws a seed"),

    choice("constraints", "none h-bonds all-bonds", "h-angles all-angles"),
    choice("constraint-algorithm", "LINCS SHAKE", "", "SHAKE is met by LINCS, to `shake-tol`"),
    flag("continuation"),
    value("shake-tol", "1e-4"),
    value("lincs-order", "4"),
    value("lincs-iter", "1"),

    value("nwall", "0", "0, or 2 with `pbc = xy`"),
    choice("wall-type", "9-3 10-4 12-6", "table"),
    value("wall-atomtype", ""),
    value("wall-density", ""),
    value("wall-r-linpot", "-1"),
    value("wall-ewald-zfac", "3"),

    choice("disre", "no simple", "ensemble"),
    choice("disre-weighting", "conservative equal"),
    value("disre-fc", "1000"),
    value("disre-tau", "0", "only 0: time averaging is refused"),

    value("freezegrps", "", "See [Methods](methods.md#frozen-and-driven-atoms)"),
    value("freezedim", "", "`Y` or `N` for x, y and z of each group"),
    value("acc-grps", ""),
    value("accelerate", "", "x, y and z for each group"),
    value("cos-acceleration", "0", "only with `integrator = md`"),
    value("deform", "", "nm/ps of a(x), b(y), c(z), b(x), c(x) and c(y)"),
    flag("deform-init-flow"),

    flag("pull"),
    value("pull-ngroups", "1"),
    value("pull-ncoords", "1"),
    value("pull-cylinder-r", "1.5"),
    flag("pull-pbc-ref-prev-step-com"),
    value("pull-nstxout", "50"),
    value("pull-nstfout", "50"),
    flag("pull-xout-average"),
    flag("pull-fout-average"),
    flag("pull-print-com"),
    flag("pull-print-ref-value"),
    flag("pull-print-components"),
    value("pull-constr-tol", "1e-6"),
    value("pull-print-com2", "no", "Obsolete, and without effect"),
    value("pull-group1-name", "", "Here and below, 1 stands for any number"),
    value("pull-group1-weights", ""),
    value("pull-group1-pbcatom", "0", "-1 for cosine weighting"),
    choice("pull-coord1-type", pull_type_keywords, "external-potential"),
    choice("pull-coord1-geometry", pull_geometry_keywords),
    value("pull-coord1-groups", ""),
    value("pull-coord1-dim", "Y Y Y"),
    value("pull-coord1-origin", "0 0 0"),
    value("pull-coord1-vec", "0 0 0"),
    flag("pull-coord1-start"),
    value("pull-coord1-init", "0"),
    value("pull-coord1-rate", "0"),
    value("pull-coord1-k", "0"),
    value("pull-coord1-expression", "", "See [Methods](methods.md#pulling)"),
    value("pull-coord1-dx", "1e-9", "No effect, as derivatives are exact"),
    value("pull-coord1-kB", "",
          "In state B, by the restraint lambda; `pull-coord1-k` if it is left out"),
    value("pull-coord1-potential-provider", "", "No effect, as `external-potential` is refused"),

    choice("free-energy", "no yes static slow-growth", "expanded",
           "`static` and `slow-growth` mean yes. See [Free energy](free-energy.md)."),
    value("init-lambda", "-1"),
    value("init-lambda-state", "-1"),
    value("delta-lambda", "0"),
    value("fep-lambdas", ""),
    value("mass-lambdas", "", "Here and below, the default is `fep-lambdas`"),
    value("coul-lambdas", ""),
    value("vdw-lambdas", ""),
    value("bonded-lambdas", ""),
    value("restraint-lambdas", ""),
    value("temperature-lambdas", "", "No effect, as simulated tempering is refused"),
    value("couple-moltype", "", "`system` couples every molecule"),
    choice("couple-lambda0", "vdw-q vdw q none"),
    choice("couple-lambda1", "vdw-q vdw q none"),
    flag("couple-intramol"),
    choice("sc-function", "beutler gapsys"),
    value("sc-alpha", "0"),
    value("sc-power", "1"),
    value("sc-r-power", "6", "only 6"),
    value("sc-sigma", "0.3"),
    flag("sc-coul"),
    value("sc-gapsys-scale-linpoint-lj", "0.85"),
    value("sc-gapsys-scale-linpoint-q", "0.3"),
    value("sc-gapsys-sigma-lj", "0.3"),
    value("nstdhdl", "50"),
    value("calc-lambda-neighbors", "1", "-1 for all states"),
    choice("dhdl-derivatives", "yes no"),
    choice("dhdl-print-energy", "no total potential yes", "", "`yes` means total"),
    choice("separate-dhdl-file", "yes no"),
    value("dh-hist-size", "0", "only 0 with `separate-dhdl-file = no`"),
    value("dh-hist-spacing", "0.1", "No effect, as histograms are refused"),

    renamed("foreign-lambda", "fep-lambdas"),
    renamed("pull-print-com1", "pull-print-com"),
    renamed("nstxtcout", "nstxout-compressed"),
    renamed("xtc-precision", "compressed-x-precision"),
    renamed("xtc-grps", "compressed-x-grps"),
    renamed("unconstrained-start", "continuation"),
    renamed("verlet-buffer-drift", "verlet-buffer-tolerance"),

    off_only("simulated-tempering", "no", "simulated tempering"),
    off_only("awh", "no", "the accelerated weight histogram method"),
    off_only("rotation", "no", "enforced rotation"),
    off_only("mts", "no", "multiple time stepping"),
    off_only("morse", "no", "the conversion of bonds to Morse potentials"),
    off_only("orire", "no", "orientation restraints"),
    off_only("energygrp-excl", "", "exclusions between energy groups"),
    off_only("energygrp-table", "", "tabulated potentials"),
    off_only("swapcoords", "no", "computational electrophysiology"),
    off_only("implicit-solvent", "no", "implicit solvent"),
    off_only("adress", "no", "adaptive resolution"),
    off_only("QMMM", "no", "QM/MM"),
    off_only("qmmm-cp2k-active", "no", "QM/MM"),
    off_only("density-guided-simulation-active", "no", "density-guided simulation"),
    off_only("colvars-active", "no", "collective variables"),
    off_only("nnpot-active", "no", "neural network potentials"),
    off_only("fmm-backend", "inactive", "the fast multipole method"),
    off_only("E-x", "0", "the old form of electric-field-x"),
    off_only("E-y", "0", "the old form of electric-field-y"),
    off_only("E-z", "0", "the old form of electric-field-z"),

    ignored("title cpp ns-type optimize-fft rlistlong nstcalclr andersen-seed domain-decomposition "
            "nstcheckpoint dihre dihre-fc dihre-tau nstdihreout E-xt E-yt E-zt bd-temp",
            "obsolete"),
    ignored("simulation-part Shake-SOR IMD-group user1-grps "
            "user2-grps userint* userreal* rcoulomb-switch table-extension "
            "lincs-warnangle",
            "no effect on the simulation"),
    ignored("bd-fric niter fcstep nbfgscorr rtpi mts-*", "for other integrators"),
    ignored("init-lambda-weights init-lambda-counts init-histogram-counts init-wl-histogram-counts "
            "nstexpanded lmc-* mc-temperature wl-scale wl-ratio init-wl-delta wl-oneovert "
            "weight-equil-* weight-c-range mininum-var-min nst-transition-matrix "
            "symmetrized-transition-matrix simulated-tempering-scaling sim-temp-low sim-temp-high",
            "for expanded ensembles"),
    ignored("pull*", "without pulling; with it, any that is not listed above is an error"),
    ignored("awh* rot-* colvars-* density-guided-simulation-*", "for biased simulations"),
    ignored("disre-mixed nstdisreout orire-fc orire-tau orire-fitgrp nstorireout",
            "for time averages, pair distances in the energy file, and orientation restraints"),
    ignored("swap-frequency split-group* massw-split* solvent-group swap-group coupl-steps "
            "iontype* cyl0-* cyl1-* bulk-offset* threshold",
            "for computational electrophysiology"),
    ignored("gb-* nstgbradii rgbradii sa-algorithm sa-surface-tension", "for implicit solvent"),
    ignored("QMMM-grps QMMMscheme QMmethod QMbasis QMcharge QMmult MMChargeScaleFactor SH "
            "CASorbitals CASelectrons SAon SAoff SAsteps bOPT bTS qmmm-cp2k-*",
            "for QM/MM"),
    ignored("adress-* nnpot-* fmm-*", "for other kinds of force"),
};

}  // namespace

std::span<const MdpOption> mdp_options() {
    return option_table;
}

}  // namespace tessera::deck

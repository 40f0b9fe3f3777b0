#!/bin/bash
# A membrane in the pattern of CHARMM-GUI's scripts: restraints that are released stage by stage,
# and then parts of production that are chained by -t. It needs topol.top and step5_input.gro.
set -euo pipefail

interactions='
coulombtype = PME
rcoulomb = 1.2
fourierspacing = 0.3
vdw-modifier = force-switch
rvdw-switch = 1.0
rvdw = 1.2'
dynamics="$interactions
dt = 0.005
nsteps = 20
nstcalcenergy = 10
nstenergy = 10
nstxout-compressed = 10
tc-grps = MEMB SOLV
tau-t = 1 1
ref-t = 310 310
comm-grps = MEMB SOLV
ld-seed = 3"
pressure='
continuation = yes
pcoupltype = semiisotropic
tau-p = 10
ref-p = 1 1
compressibility = 4.5e-5 4.5e-5
refcoord-scaling = com'
restrained() { echo "define = -DPOSRES -DPOSRES_FC_LIPID=$1"; }
printf '%s\n' "$interactions" "$(restrained 1000)" 'integrator = steep' 'emtol = 100' 'nsteps = 30' \
    > step6.0_minimization.mdp
printf '%s\n' "$dynamics" "$(restrained 1000)" 'tcoupl = v-rescale' 'gen-vel = yes' 'gen-temp = 310' \
    'gen-seed = 5' > step6.1_equilibration.mdp
printf '%s\n' "$dynamics" "$pressure" "$(restrained 200)" 'tcoupl = v-rescale' 'pcoupl = C-rescale' \
    > step6.2_equilibration.mdp
printf '%s\n' "$dynamics" "$pressure" 'tcoupl = Nose-Hoover' 'nsttcouple = 5' \
    'pcoupl = Parrinello-Rahman' > step7_production.mdp

init=step5_input
gmx select -s $init.gro -on index.ndx -select '"MEMB" resname LIP; "SOLV" resname W'

previous=$init
for stage in step6.0_minimization step6.1_equilibration step6.2_equilibration; do
    gmx grompp -f $stage.mdp -o $stage.tpr -c "$previous.gro" -r $init.gro -p topol.top -n index.ndx
    gmx mdrun -v -deffnm $stage -nt 1
    previous=$stage
done

for part in 1 2 3; do
    state=()
    ((part == 1)) || state=(-t "$previous.cpt")
    gmx grompp -f step7_production.mdp -o step7_$part.tpr -c "$previous.gro" "${state[@]}" \
        -p topol.top -n index.ndx
    gmx mdrun -v -deffnm step7_$part -nt 1
    previous=step7_$part
done

#!/bin/bash
# A protein in water, from protein.pdb to analysis, as a user of GROMACS writes it.
set -euo pipefail

interactions='
coulombtype = PME
rcoulomb = 0.8
rvdw = 0.8
fourierspacing = 0.16
DispCorr = EnerPres'
dynamics="$interactions
dt = 0.002
nsteps = 20
constraints = h-bonds
nstcalcenergy = 10
nstenergy = 10
nstxout-compressed = 10
tcoupl = v-rescale
tc-grps = Protein Non-Protein
tau-t = 0.1 0.1
ref-t = 300 300
ld-seed = 3"
pressure='
continuation = yes
pcoupl = C-rescale
tau-p = 2
ref-p = 1
compressibility = 4.5e-5
refcoord-scaling = com'
printf '%s\n' "$interactions" 'integrator = steep' 'emtol = 1000' 'nsteps = 200' > em.mdp
printf '%s\n' "$dynamics" 'define = -DPOSRES' 'gen-vel = yes' 'gen-seed = 5' > nvt.mdp
printf '%s\n' "$dynamics" "$pressure" 'define = -DPOSRES' > npt.mdp
printf '%s\n' "$dynamics" "$pressure" > md.mdp

gmx pdb2gmx -f protein.pdb -o processed.gro -ff amber99sb-ildn -water tip3p -ignh
gmx editconf -f processed.gro -o boxed.gro -c -box 2.0
gmx solvate -cp boxed.gro -cs spc216.gro -o solvated.gro -p topol.top

gmx grompp -f em.mdp -c solvated.gro -p topol.top -o em.tpr
gmx mdrun -v -deffnm em
grep -q 'Steepest Descents converged to Fmax < 1000' em.log

gmx grompp -f nvt.mdp -c em.gro -r em.gro -p topol.top -o nvt.tpr
gmx mdrun -deffnm nvt -ntmpi 1 -ntomp 1 -pin off
gmx grompp -f npt.mdp -c nvt.gro -r nvt.gro -t nvt.cpt -p topol.top -o npt.tpr
gmx mdrun -deffnm npt -nt 1
gmx grompp -f md.mdp -c npt.gro -t npt.cpt -p topol.top -o md.tpr
gmx mdrun -deffnm md -nt 1 -cpi -maxh 24

gmx convert-tpr -s md.tpr -extend 0.04 -o longer.tpr
gmx mdrun -s longer.tpr -deffnm md -cpi md.cpt -nt 1
grep -q 'Finished mdrun' md.log
awk '/^Performance:/ { print $2, $3 }' md.log > speed.txt

printf 'Protein\nSystem\n' | gmx trjconv -s md.tpr -f md.xtc -o centred.gro -pbc mol -center
printf 'Protein\nWater\n' | gmx hbond -s md.tpr -f md.xtc -num bonds.xvg
printf 'Temperature\nDensity\n' | gmx energy -f md.edr -o energy.xvg

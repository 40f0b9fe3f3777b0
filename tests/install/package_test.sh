#!/usr/bin/env bash
# Packs a build folder, unpacks the .deb under a scratch root, and uses what is in it.
set -euo pipefail
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
command -v dpkg-shlibdeps >/dev/null || { echo "needs dpkg-dev" && exit 77; }

build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpack --config "$build/CPackConfig.cmake" -B .
dpkg-deb --extract tessera_*.deb root
depends=$(dpkg-deb --field tessera_*.deb Depends)
for package in libhdf5 libfftw3 libopenmpi openmpi-bin gromacs-data opencl-icd; do
    [[ $depends == *$package* ]]
done
PATH=$scratch/root/usr/bin:$PATH
share=$scratch/root/usr/share

tessera check "$share/tessera/inputs/peptide"
tessera run "$share/tessera/inputs/water" --backend reference --steps 2 -o water
[[ -s water.gro && -s $share/doc/tessera/tutorial.md ]]

source "$share/bash-completion/completions/tessera"
completions() {
    COMP_WORDS=(tessera "$@") COMP_CWORD=$#
    _tessera
    echo "${COMPREPLY[*]}"
}
[[ $(completions ru) == run ]]
[[ $(completions run --backend c) == cuda ]]
[[ $(completions run --without fp64,i) == fp64,int64-atomics ]]
[[ $(completions manual b) == bash ]]
[[ $(completions run -o '') == '' ]]

# Every option in the help is completed, and is in its command's section of the man page.
for command in $(completions ''); do
    [[ $command != -* ]] || continue
    section=$(sed -n "/^.SS tessera $command\$/,/^.EE/{s/\\\\-/-/g;p}" "$share/man/man1/tessera.1")
    options=$(tessera "$command" --help | grep -oP '^  (-\w,)?\K--[\w-]+')
    for option in $options; do
        [[ " $(completions "$command" --) " == *" $option "* ]]
        [[ $option == --help || $section == *"$option"* ]]
    done
done

# shellcheck shell=bash
# The harness, for tests of qas-mpi. They are skipped where it was not built.
# shellcheck source=tests/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"
command -v qas-mpi >/dev/null || exit 77

# The ranks stay on this machine, talk through shared memory, and may be root and outnumber the cores.
export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo HWLOC_COMPONENTS=-gl
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_orte_tmpdir_base=$scratch OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_MCA_btl_vader_backing_directory=$scratch

# on RANKS ARGUMENT...
on() {
    mpirun -n "$1" qas-mpi "${@:2}" </dev/null
}

# apart FOLDER ARGUMENT...: two ranks, of which the second sees the files of FOLDER.
apart() {
    mpirun -n 1 qas-mpi "${@:2}" : -n 1 -wdir "$PWD/$1" qas-mpi "${@:2}" </dev/null
}

# says_once TEXT: the last command under `exits` printed one error, which holds the text.
says_once() {
    says "$1"
    equal "$(grep -c '^error' "$scratch/stderr")" 1
}

# waves ROWS: y depends on x_0 and x_1, and `side` on x_0.
waves() {
    awk -v rows="$1" 'BEGIN {
        print "id,x_0,x_1,y,side"
        for (i = 0; i < rows; i++) {
            a = sin(i); b = cos(7 * i)
            print "r" i "," a "," b "," sin(3 * a) * b + sin(1000 * i) / 20 "," (a < 0 ? "left" : "right")
        }
    }'
}

# A table of `rows` rows for `seed`, in which y = 2x + (0.1 + 0.9x) z for a standard normal z.
# The generator is Park and Miller's, so every awk gives the same rows. A second multiplier scatters the seeds.
function uniform() {
    state = state * 48271 % 2147483647
    return state / 2147483647
}

BEGIN {
    state = 1
    for (i = 0; i <= seed; i++)
        state = state * 69621 % 2147483647
    print "x,y"
    for (i = 0; i < rows; i++) {
        x = uniform()
        length_of_z = sqrt(-2 * log(uniform()))
        printf "%.9f,%.9f\n", x, 2 * x + (0.1 + 0.9 * x) * length_of_z * cos(6.283185307179586 * uniform())
    }
}

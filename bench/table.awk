# Prints 4096 rows for the model whose signature, as `qas check` prints it, is on standard input. The target
# is a smooth function of hidden numbers that also give the source. Fails on a space that it does not know.

function add(name, value) {
    line = line (line == "" ? "" : ",") (row ? value : name)
}

function wave(k) {
    return sin(hidden[k % 8] * (1 + int(k / 8) % 3) + hidden[(3 * k + int(k / 8) + 1) % 8] + k)
}

function add_point(name, space, k,    n, i, j, square, v) {
    match(space, /[0-9]+/)
    n = substr(space, RSTART, RLENGTH) + 0
    if (space == "Real") {
        add(name, wave(k))
    } else if (space == "Labels") {
        add(name, int(5 + 4.99 * wave(k)))
    } else if (space ~ /^Euclidean\([^)]*\)$/) {
        for (i = 0; i < n; i++)
            add(name "_" i, wave(k + i))
    } else if (space ~ /^SPD\([0-9]+, layout = upper[^)]*\)$/) {
        # Positive definite, because the diagonal dominates.
        for (i = 0; i < n; i++)
            for (j = i; j < n; j++)
                add(name "_" i "_" j, i == j ? exp(1 + wave(k++)) : wave(k++) / n)
    } else if (space ~ /^Rotation\(layout = (wxyz|xyzw)\)$/) {
        for (i = 0; i < 4; i++)
            square += (v[i] = wave(k + i)) ^ 2
        for (i = 0; i < 4; i++)
            add(name "_" i, v[i] / sqrt(square))
    } else {
        print "no data can be generated for " space > "/dev/stderr"
        exit 1
    }
}

{
    split($0, parts, / : | -> /)
    srand(1)
    for (row = 0; row <= 4096; row++) {
        for (i = 0; i < 8; i++)
            hidden[i] = 2 * rand() - 1
        line = ""
        add_point("x", parts[2], 0)
        add_point("y", parts[3], 1000)
        print line
    }
}

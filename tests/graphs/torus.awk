# An OBJ file of a torus with radii 2 and 1, as `around` by `across` quadrilaterals.
BEGIN {
    turn = 8 * atan2(1, 1)
    for (i = 0; i < around; i++) {
        for (j = 0; j < across; j++) {
            radius = 2 + cos(turn * j / across)
            printf "v %.9f %.9f %.9f\n", radius * cos(turn * i / around), radius * sin(turn * i / around), sin(turn * j / across)
        }
    }
    for (i = 0; i < around; i++)
        for (j = 0; j < across; j++)
            print "f", vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)
}

function vertex(i, j) {
    return i % around * across + j % across + 1
}

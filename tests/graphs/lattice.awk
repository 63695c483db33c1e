# A square lattice with `side` nodes each way, some diagonals and uneven lengths, as an edge list.
function edge(a, b) { print a, b, 1 + (a * 37 + b * 101) % 64 / 8 }
BEGIN {
    for (i = 0; i < side * side; i++) {
        if (i % side + 1 < side) edge(i, i + 1)
        if (i + side < side * side) edge(i + side, i)
        if (i % 7 == 0 && i % side + 1 < side && i + side < side * side) edge(i, i + side + 1)
    }
}

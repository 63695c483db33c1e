# Fails unless a table has rows, and each of its out_KIND fields (see ../curves.awk) lies in its space.
# It shares no code with qas.

function near(x, y) {
    return x - y < 1e-9 && y - x < 1e-9
}

function dot(i, j, n,    k, sum) {
    for (k = 0; k < n; k++)
        sum += p[i + k] * p[j + k]
    return sum
}

function is_definite(a, b, d) {
    return a > 0 && d - b / a * b > 0
}

# The rows start at i, j and k.
function is_rotation(i, j, k) {
    return near(dot(i, i, 3), 1) && near(dot(j, j, 3), 1) && near(dot(i, j, 3), 0) &&
           near(p[k], p[i + 1] * p[j + 2] - p[i + 2] * p[j + 1]) &&
           near(p[k + 1], p[i + 2] * p[j] - p[i] * p[j + 2]) && near(p[k + 2], p[i] * p[j + 1] - p[i + 1] * p[j])
}

function are_weights(a, b, c) {
    return a >= 0 && b >= 0 && c >= 0 && near(a + b + c, 1)
}

function contains(kind) {
    if (kind == "interval") return p[1] >= 0 && p[1] <= 1
    if (kind == "box") return p[1] >= -1 && p[1] <= 1 && p[2] >= 0
    if (kind == "listed" || kind == "found") return p[1] == 0 || p[1] == 1 || p[1] == 2
    if (kind == "circle") return p[1] >= 0 && p[1] < 360
    if (kind == "torus") return p[1] >= 0 && p[1] < 24 && p[2] >= 0 && p[2] < 24
    if (kind == "sphere") return near(dot(1, 1, 3), 1)
    if (kind == "latlon") return p[1] >= -90 && p[1] <= 90 && p[2] >= -180 && p[2] < 180
    if (kind == "wxyz" || kind == "xyzw") return near(dot(1, 1, 4), 1)
    if (kind == "matrix") return is_rotation(1, 4, 7)
    if (kind == "rotvec") return sqrt(dot(1, 1, 3)) <= atan2(0, -1) + 1e-9
    if (kind == "upper" || kind == "lower") return is_definite(p[1], p[2], p[3])
    if (kind == "full") return p[2] == p[3] && is_definite(p[1], p[2], p[4])
    if (kind == "diagonal")
        return p[1] > 0 && is_definite(p[2] - p[4] / p[1] * p[4], p[6] - p[4] / p[1] * p[5], p[3] - p[5] / p[1] * p[5])
    if (kind == "halfplane") return p[2] > 0
    if (kind == "simplex" || kind == "histogram") return are_weights(p[1], p[2], p[3])
    if (kind == "quantiles") return p[1] <= p[2] && p[2] <= p[3]
    if (kind == "disc") return dot(1, 1, 2) < 1
    if (kind == "sheet") return near(sqrt(1 + dot(2, 2, 2)) / p[1], 1)
    if (kind == "pose") return near(dot(4, 4, 4), 1) && p[7] >= 0
    if (kind == "frame") return is_rotation(1, 5, 9)
    if (kind == "cap") return near(dot(1, 1, 3), 1) && p[3] >= cos(1) - 1e-9
    if (kind == "wedge" || kind == "star") return p[1] == 1 || (p[1] == 0 && p[3] == 0)
    if (kind == "points") return are_weights(p[1], p[3], 0)
    if (kind == "ring") return are_weights(p[1], p[3], 0) && p[2] >= 0 && p[2] < 360 && p[4] >= 0 && p[4] < 360
    return kind ~ /^(real|vector|taxicab|chessboard)$/
}

BEGIN { FS = "," }

NR == 1 {
    for (i = 1; i <= NF; i++) {
        split($i, parts, "_")
        kinds[i] = parts[2]
    }
    next
}

{
    for (i = 1; i <= NF; i++) {
        p[++width] = $i + 0
        if (kinds[i + 1] == kinds[i])
            continue
        if (/nan|inf/ || !contains(kinds[i])) {
            print FILENAME ":" NR ": the " kinds[i] " is off its space: " $0
            has_failed = 1
        }
        width = 0
    }
}

END { exit has_failed || NR < 2 }

# Prints a table that has, for each kind of point, a curve through its space. A random t in (-1, 1), one for
# each kind and row, gives the columns in_KIND (the curve at t) and out_KIND (the curve at -t). So a model
# that predicts out_KIND well has both read and written that kind, whatever else it reads.
# Usage: awk -v rows=N -v seed=N -f curves.awk

function uniform() {
    state = state * 48271 % 2147483647
    return state / 2147483647
}

# Sets p[1], p[2], ... and returns how many. Angles cross their cut, and quaternions come with either sign.
function curve(kind, t,    c, s, a, b, d, sign) {
    c = cos(t); s = sin(t); sign = uniform() < 0.5 ? -1 : 1
    a = exp(t); b = s / 2; d = exp(-t / 2)
    if (kind == "real") return point(1000 + 50 * t)
    if (kind == "vector" || kind == "taxicab" || kind == "chessboard") return point(t "," t * t)
    if (kind == "interval") return point(t < -0.8 ? 0 : t > 0.8 ? 1 : 0.5 + t / 1.6)
    if (kind == "box") return point(t "," t * t)
    if (kind == "listed" || kind == "found") return point(t < -1 / 3 ? 0 : t < 1 / 3 ? 1 : 2)
    if (kind == "circle") return point((360 + 120 * t) % 360)
    if (kind == "torus") return point((24 + 8 * t) % 24 "," 12 + 5 * t)
    if (kind == "sphere") return point(0.6 * c "," s "," 0.8 * c)
    if (kind == "latlon") return point(40 * t "," (360 + 50 * t) % 360 - 180)
    if (kind == "wxyz") return point(sign * s "," sign * 0.6 * c ",0," sign * 0.8 * c)
    if (kind == "xyzw") return point(sign * 0.6 * c ",0," sign * 0.8 * c "," sign * s)
    if (kind == "matrix") return point(c "," (-s) ",0,0,0,-1," s "," c ",0")
    if (kind == "rotvec") return point(t ",1," (-t))
    if (kind == "upper" || kind == "lower") return point(a "," b "," d)
    if (kind == "full") return point(a "," b "," b "," d)
    if (kind == "diagonal") return point(a "," d ",1," b ",0," b / 2)
    if (kind == "halfplane") return point(s "," a)
    if (kind == "simplex" || kind == "histogram") return point((t < 0 ? 0 : t / 2) "," (t < 0 ? -t / 2 : 0) "," 1 - (t < 0 ? -t : t) / 2)
    if (kind == "quantiles") return point(t - a "," t "," t + d)
    if (kind == "disc") return point(0.9 * s "," 0.3 * c)
    if (kind == "sheet") return point(sqrt(1 + 9 * t * t + a * a) "," 3 * t "," a)
    if (kind == "pose") return point(100 * t ",5," a "," sign * 0.6 * c ",0," sign * 0.8 * c "," sign * s)
    if (kind == "frame") return point(c "," (-s) ",0," t ",0,0,-1,2," s "," c ",0," a)
    if (kind == "cap") return point(0.6 * s "," 0.8 * s "," c)
    if (kind == "wedge" || kind == "star") return point(t < 0 ? "0," (-t) ",0" : "1," t "," t * t)
    if (kind == "points") return point(0.5 + t / 4 "," t "," 0.5 - t / 4 "," 2 + a)
    if (kind == "ring") return point("0.25," (360 + 50 * t) % 360 ",0.75," 180 + 30 * t)
}

function point(text) {
    return split(text, p, ",")
}

function add_columns(name, width,    i) {
    for (i = 1; i <= width; i++)
        line = line "," (row ? p[i] : width > 1 ? name "_" i : name)
}

BEGIN {
    CONVFMT = "%.10g"
    state = 1000003 * seed
    count = split("real vector taxicab chessboard interval box listed found circle torus sphere latlon " \
                  "wxyz xyzw matrix rotvec upper lower full diagonal halfplane simplex histogram " \
                  "quantiles disc sheet pose frame cap wedge star points ring", kinds)
    for (row = 0; row <= rows; row++) {
        line = row ? row ",g" row % 7 : "time,group"
        for (k = 1; k <= count; k++) {
            t = 2 * uniform() - 1
            add_columns("in_" kinds[k], curve(kinds[k], t))
            add_columns("out_" kinds[k], curve(kinds[k], -t))
        }
        print line
    }
}

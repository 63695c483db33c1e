/* Exact shortest paths on a surface of flat triangles, by the propagation of windows (Chen and Han, 1990,
 * with the filters of Xin and Wang, 2009).
 *
 * A shortest path is straight once the faces that it crosses are laid flat, except at vertices where it
 * `bends`. A window is an interval of a side that straight paths from one origin, the start or such a vertex,
 * reach through the same faces. It is carried across a face, split at the apex, and cut down to where no
 * known path is shorter. No length is recorded that a real path does not meet. With a goal, windows are taken
 * in the order of a lower bound on the whole way, as in A*, and the search stops when none can do better. */
#ifndef QAS_RUNTIME_GEODESIC_H
#define QAS_RUNTIME_GEODESIC_H

#include "surface.h"

enum { MOST_GUIDES = 16, MOST_GEODESIC_STEPS = 1 << 30, MOST_AT_HAND = 16, NO_SIDE = -1 };
/* A path must be shorter by this share to cut off another. It is also the least angle of a window, and the
 * share of a side within which a start counts as on it or at its end. */
static const double geodesic_tolerance = 1e-10;
/* Lengths that differ by less than this share count as equal. */
static const double geodesic_rounding = 1e-13;

/* Paths that enter a face through the interval from `low` to `high` of its side. Those that go on from the
 * start of a side s wait as a window with the side -1 - s, whose origin is where they came from. */
typedef struct Window {
    double low, high;
    Flat origin; /* its `y` is how far below the side it lies */
    double gone; /* from the start to the origin */
    int32_t side;
} Window;

/* Those beyond the queue's end keep the numbers of the free windows. */
typedef struct Queued {
    double bound;
    int32_t window;
} Queued;

typedef struct Visit {
    double distance;
    double entry; /* where the shortest known path crosses `side`, of which the vertex is the apex */
    double ahead; /* the goal is at least this far */
    int32_t side;
} Visit;

/* The distances of all vertices from a few, which bound others by the triangle inequality. */
typedef struct Guides {
    const double *table;
    int32_t count;
    double least[MOST_GUIDES], most[MOST_GUIDES]; /* what the goal's may be */
} Guides;

typedef struct Geodesic {
    const Surface *surface;
    Visit *visits;
    uint64_t *visited; /* a bit for each vertex, so that a short search need not clear every visit */
    Window *windows;
    Queued *queue;
    int32_t capacity, queued, most_queued, steps_left;
    bool is_full;
    /* Windows with bounds under the horizon skip the queue, which would take most of the time. */
    Window at_hand[MOST_AT_HAND];
    int32_t at_hand_count;
    double horizon;
    int32_t goal_face; /* -1 for the distances to all vertices */
    Point goal;
    Guides guides;
    double shortest;
    Point heading; /* with which that path arrives, at any scale */
} Geodesic;

SURFACE_FUNCTION size_t visited_words(const Surface *surface) {
    return (size_t)surface->vertex_count / 64 + 1;
}

SURFACE_FUNCTION size_t geodesic_bytes(const Surface *surface, size_t windows) {
    return (size_t)surface->vertex_count * sizeof(Visit) + visited_words(surface) * sizeof(uint64_t) +
           windows * (sizeof(Window) + sizeof(Queued));
}

/* `bytes` must be at least `geodesic_bytes(surface, 0)`, and the rest holds windows. */
SURFACE_FUNCTION void geodesic_begin(Geodesic *search, const Surface *surface, void *scratch, size_t bytes) {
    search->surface = surface;
    search->capacity = (int32_t)((bytes - geodesic_bytes(surface, 0)) / (sizeof(Window) + sizeof(Queued)));
    search->visits = scratch;
    search->visited = (uint64_t *)(search->visits + surface->vertex_count);
    search->windows = (Window *)(search->visited + visited_words(surface));
    search->queue = (Queued *)(search->windows + search->capacity);
    search->horizon = 0;
    search->queued = search->most_queued = search->at_hand_count = search->guides.count = 0;
    search->steps_left = MOST_GEODESIC_STEPS;
    search->is_full = false;
    search->goal_face = -1;
    search->shortest = __builtin_inf();
    search->goal = search->heading = (Point){0, 0, 0};
    for (size_t i = 0; i < visited_words(surface); i++)
        search->visited[i] = 0;
}

/* `table` has a row for each vertex, with its distances from `count` others. */
SURFACE_FUNCTION void geodesic_aim(Geodesic *search, int32_t face, Point goal, const double *table,
                                   int32_t count) {
    Guides *guides = &search->guides;
    search->goal_face = face;
    search->goal = goal;
    guides->table = table;
    guides->count = count;
    for (int32_t k = 0; k < count; k++) {
        guides->least[k] = 0;
        guides->most[k] = __builtin_inf();
        for (int32_t side = 3 * face; side < 3 * face + 3; side++) {
            double known = table[(size_t)side_start(search->surface, side) * (size_t)count + (size_t)k],
                   gap = point_gap(side_place(search->surface, side), goal) + geodesic_tolerance * known;
            guides->least[k] = greater(guides->least[k], known - gap);
            guides->most[k] = lesser(guides->most[k], known + gap);
        }
    }
}

SURFACE_FUNCTION double bound_ahead(const Geodesic *search, int32_t vertex) {
    const Guides *guides = &search->guides;
    double ahead = point_gap(search->surface->vertices[vertex].place, search->goal);
    for (int32_t k = 0; k < guides->count; k++) {
        double known = guides->table[(size_t)vertex * (size_t)guides->count + (size_t)k];
        ahead = greater(ahead, greater(known - guides->most[k], guides->least[k] - known));
    }
    return ahead;
}

SURFACE_FUNCTION Visit *visit_of(const Geodesic *search, int32_t vertex) {
    uint64_t *word = &search->visited[(uint32_t)vertex / 64], bit = (uint64_t)1 << ((uint32_t)vertex % 64);
    if (!(*word & bit))
        search->visits[vertex] =
            (Visit){__builtin_inf(), 0, search->goal_face < 0 ? 0 : bound_ahead(search, vertex), NO_SIDE};
    *word |= bit;
    return &search->visits[vertex];
}

/* The queue is a binary heap. */
SURFACE_FUNCTION void window_push(Geodesic *search, const Window *window, double bound) {
    if (!(bound < search->shortest))
        return;
    if (bound < search->horizon && window->side >= 0 && search->at_hand_count < MOST_AT_HAND) {
        search->at_hand[search->at_hand_count++] = *window;
        return;
    }
    if (search->queued == search->capacity) {
        search->is_full = true;
        return;
    }
    Queued *queue = search->queue;
    int32_t place = search->queued++,
            slot = place == search->most_queued ? search->most_queued++ : queue[place].window;
    search->windows[slot] = *window;
    for (; place > 0 && bound < queue[(place - 1) / 2].bound; place = (place - 1) / 2)
        queue[place] = queue[(place - 1) / 2];
    queue[place] = (Queued){bound, slot};
}

SURFACE_FUNCTION Window window_pop(Geodesic *search) {
    Queued *queue = search->queue, last = queue[--search->queued];
    int32_t slot = queue[0].window, place = 0;
    for (int32_t child = 1; child < search->queued; place = child, child = 2 * place + 1) {
        /* The one past the end is `last`, so it may be compared but is never moved. */
        child += queue[child + 1].bound < queue[child].bound;
        if (!(queue[child].bound < last.bound))
            break;
        queue[place] = queue[child];
    }
    queue[place] = last;
    queue[search->queued].window = slot;
    return search->windows[slot];
}

SURFACE_FUNCTION double flat_length(double x, double y) {
    return __builtin_sqrt(x * x + y * y);
}

/* The vector in axes whose first is the unit vector `axis`. */
SURFACE_FUNCTION Flat flat_in(Flat axis, Flat vector) {
    return (Flat){axis.x * vector.x + axis.y * vector.y, axis.x * vector.y - axis.y * vector.x};
}

/* Where the line from the window's origin to a point above the side crosses the side. */
SURFACE_FUNCTION double window_aim(const Window *window, Flat point) {
    return window->origin.x + (point.x - window->origin.x) * window->origin.y / (window->origin.y + point.y);
}

SURFACE_FUNCTION double window_distance(const Window *window, double entry) {
    return window->gone + flat_length(entry - window->origin.x, window->origin.y);
}

/* The shortest way through the window to a point above its side. */
SURFACE_FUNCTION double window_way(const Window *window, Flat point) {
    double entry = clamped(window_aim(window, point), window->low, window->high);
    return window_distance(window, entry) + flat_length(point.x - entry, point.y);
}

/* No path through the window reaches the goal in less; without a goal, none reaches the side in less. */
SURFACE_FUNCTION double window_bound(const Geodesic *search, const Window *window, const Visit *start,
                                     const Visit *end) {
    if (search->goal_face < 0)
        return window_distance(window, clamped(window->origin.x, window->low, window->high));
    double length = search->surface->sides[window->side].length;
    return greater(window_way(window, side_flatten(search->surface, window->side, search->goal)),
                   greater(window_distance(window, window->high) + start->ahead - window->high,
                           window_distance(window, window->low) + end->ahead - (length - window->low)));
}

/* How far along a side the way from its start, which is at that distance, beats the straight one from the
 * origin. The lead only shrinks along the side, so the rest is not beaten. */
SURFACE_FUNCTION double beaten_until(Flat origin, double gone, double distance) {
    double lead = distance * (1 + geodesic_tolerance) - gone,
           square = origin.x * origin.x + origin.y * origin.y;
    if (lead >= 0 && square <= lead * lead)
        return 0;
    return origin.x + lead > 0 ? (square - lead * lead) / (2 * (origin.x + lead)) : __builtin_inf();
}

/* Cuts off what the side's ends reach sooner. False if nothing is left. */
SURFACE_FUNCTION bool window_trim(Window *window, double length, const Visit *start, const Visit *end) {
    Flat origin = window->origin, mirrored = {length - origin.x, origin.y};
    window->low = greater(window->low, beaten_until(origin, window->gone, start->distance));
    window->high = lesser(window->high, length - beaten_until(mirrored, window->gone, end->distance));
    double off = clamped(origin.x, window->low, window->high) - origin.x;
    return origin.y > 0 &&
           (window->high - window->low) * origin.y > geodesic_tolerance * (off * off + origin.y * origin.y);
}

/* Paths leave a face through the window, and enter every other face on that side. */
SURFACE_FUNCTION void window_leave(Geodesic *search, Window window) {
    const Surface *surface = search->surface;
    int32_t side = window.side, first = side_start(surface, side), twin = side_twin(surface, side);
    const Visit *start = visit_of(search, first),
                *end = visit_of(search, side_start(surface, side_after(side)));
    double length = surface->sides[side].length;
    if (twin == side || !window_trim(&window, length, start, end))
        return;
    double bound = window_bound(search, &window, start, end);
    Window mirrored = {length - window.high,
                       length - window.low,
                       {length - window.origin.x, window.origin.y},
                       window.gone,
                       0};
    for (; twin != side && --search->steps_left > 0; twin = side_twin(surface, twin)) {
        Window *entering = side_start(surface, twin) == first ? &window : &mirrored;
        entering->side = twin;
        window_push(search, entering, bound);
    }
}

/* Tells the search of a path that ends in a straight line from `place`, which is in the goal's face. */
SURFACE_FUNCTION void goal_reach_from(Geodesic *search, Point place, double gone) {
    double distance = gone + point_gap(search->goal, place);
    if (distance < search->shortest) {
        search->shortest = distance;
        search->heading = point_minus(search->goal, place);
    }
}

SURFACE_FUNCTION void goal_reach_through(Geodesic *search, const Window *window) {
    const Surface *surface = search->surface;
    const Side *side = &surface->sides[window->side];
    Flat goal = side_flatten(surface, window->side, search->goal);
    double distance = window_way(window, goal);
    if (!(distance < search->shortest))
        return;
    Point along = side_direction(surface, window->side),
          to_apex =
              point_minus(side_place(surface, side_before(window->side)), side_place(surface, window->side));
    search->shortest = distance;
    search->heading =
        point_along(point_times(along, goal.x - window->origin.x), point_along(to_apex, along, -side->apex_x),
                    (goal.y + window->origin.y) / side->apex_y);
}

/* Tells the search of a path to the start of the side `corner`, which came from `back` in that side's axes.
 * Returns whether it is the shortest so far. */
SURFACE_FUNCTION bool vertex_reach(Geodesic *search, int32_t corner, Flat back, double distance) {
    const Surface *surface = search->surface;
    int32_t vertex = side_start(surface, corner);
    Visit *visit = visit_of(search, vertex);
    if (!(distance < visit->distance * (1 - geodesic_rounding)))
        return false;
    visit->distance = distance;
    visit->side = NO_SIDE;
    for (int32_t k = 0; k < 3 && search->goal_face >= 0; k++)
        if (side_start(surface, 3 * search->goal_face + k) == vertex)
            goal_reach_from(search, surface->vertices[vertex].place, distance);
    if (surface->vertices[vertex].bends != BENDS_NEVER)
        window_push(search, &(Window){0, 0, back, distance, -1 - corner}, distance + visit->ahead);
    return true;
}

/* The direction of the side that follows, in this one's axes. */
SURFACE_FUNCTION Flat axis_after(const Surface *surface, int32_t side) {
    const Side *own = &surface->sides[side];
    double inverse = 1 / surface->sides[side_after(side)].length;
    return (Flat){(own->apex_x - own->length) * inverse, own->apex_y * inverse};
}

SURFACE_FUNCTION Flat axis_before(const Surface *surface, int32_t side) {
    double inverse = -1 / surface->sides[side_before(side)].length;
    return (Flat){surface->sides[side].apex_x * inverse, surface->sides[side].apex_y * inverse};
}

/* Paths from a point of a face to the ends of one side, and out through the window. */
SURFACE_FUNCTION void spread_to_side(Geodesic *search, Window window) {
    const Surface *surface = search->surface;
    double length = surface->sides[window.side].length;
    Flat from_end = {window.origin.x - length, window.origin.y};
    vertex_reach(search, window.side, window.origin, window_distance(&window, 0));
    vertex_reach(search, side_after(window.side), flat_in(axis_after(surface, window.side), from_end),
                 window_distance(&window, length));
    window_leave(search, window);
}

/* The same from the start of `corner`, through the opposite side between two shares of its length. */
SURFACE_FUNCTION void spread_from_corner(Geodesic *search, int32_t corner, double low, double high,
                                         double gone) {
    const Side *opposite = &search->surface->sides[side_after(corner)];
    spread_to_side(search, (Window){low * opposite->length,
                                    high * opposite->length,
                                    {opposite->apex_x, opposite->apex_y},
                                    gone,
                                    side_after(corner)});
}

SURFACE_FUNCTION void spread_all_round(Geodesic *search, int32_t first, double gone) {
    int32_t corner = first;
    do {
        spread_from_corner(search, corner, 0, 1, gone);
        corner = position_below(search->surface->sides[corner].sibling, 3 * search->surface->face_count);
    } while (corner != first && --search->steps_left > 0);
}

/* Goes round a saddle from where a path arrived, with the two edges of the shadow in the axes of the side by
 * which each face is entered. An edge lies in the face after which it is no longer above that side. */
SURFACE_FUNCTION void spread_into_shadow(Geodesic *search, int32_t corner, Flat back, double gone) {
    const Flat margin = {1, 1e-5}, other_margin = {1, -1e-5};
    const Surface *surface = search->surface;
    int32_t vertex = side_start(surface, corner), in = corner;
    Flat shadow = surface->vertices[vertex].shadow, ahead = {-back.x, -back.y},
         edges[2] = {flat_in(margin, ahead),
                     flat_in(other_margin, flat_in((Flat){shadow.x, -shadow.y}, ahead))};
    for (int passed = 0; passed < 2 && --search->steps_left > 0;) {
        int32_t out = in == corner ? side_before(corner) : corner;
        Flat reversed = axis_before(surface, corner), turn = {-reversed.x, -reversed.y};
        double shares[2] = {0, 1};
        for (int i = 0; i < 2; i++) {
            Flat next = flat_in(turn, edges[i]);
            if (passed == i && edges[i].y >= 0 && next.y < 0) {
                double rise = surface->sides[in].length * edges[i].y;
                shares[passed++] = rise / (rise - surface->sides[out].length * next.y);
            }
            edges[i] = next;
        }
        if (passed)
            spread_from_corner(search, corner, in == corner ? shares[0] : 1 - shares[1],
                               in == corner ? shares[1] : 1 - shares[0], gone);
        in = side_twin(surface, out);
        corner = side_from(surface, in, vertex);
    }
}

SURFACE_FUNCTION void vertex_leave(Geodesic *search, int32_t corner, Flat back, double gone) {
    int32_t vertex = side_start(search->surface, corner);
    if (gone != search->visits[vertex].distance)
        return;
    if (search->surface->vertices[vertex].bends == BENDS_INTO_SHADOW && flat_length(back.x, back.y) > 0)
        spread_into_shadow(search, corner, back, gone);
    else
        spread_all_round(search, corner, gone);
}

/* Carries the paths of `window` to those of `next`, which has its side and origin already; that side runs
 * along `axis`. Its own apex is at `third_distance`. */
SURFACE_FUNCTION void window_carry(Geodesic *search, const Window *window, Window next, Flat axis,
                                   double third_distance) {
    const Side *side = &search->surface->sides[next.side];
    Flat first = flat_in(axis, (Flat){next.high - window->origin.x, window->origin.y}),
         last = flat_in(axis, (Flat){next.low - window->origin.x, window->origin.y});
    next.low = first.y < 0 ? greater(next.origin.x - next.origin.y * first.x / first.y, 0) : 0;
    next.high =
        last.y < 0 ? lesser(next.origin.x - next.origin.y * last.x / last.y, side->length) : side->length;
    /* The line from the third corner to the exit nearest the window's own side crosses all the other paths.
     */
    double exit = axis.y < 0 ? next.high : next.low;
    if (window_distance(&next, exit) <=
        (third_distance + flat_length(exit - side->apex_x, side->apex_y)) * (1 + geodesic_tolerance))
        window_leave(search, next);
}

SURFACE_FUNCTION void window_cross(Geodesic *search, Window window) {
    const Surface *surface = search->surface;
    const Side *side = &surface->sides[window.side];
    int32_t right = side_after(window.side), left = side_before(window.side);
    const Visit *start = visit_of(search, side_start(surface, window.side)),
                *end = visit_of(search, side_start(surface, right));
    Visit *top = visit_of(search, side_start(surface, left));
    if (window.side / 3 == search->goal_face)
        goal_reach_through(search, &window);
    Flat apex = {side->apex_x, side->apex_y}, back = {window.origin.x - apex.x, -window.origin.y - apex.y},
         left_axis = axis_before(surface, window.side);
    double split = window_aim(&window, apex), left_end = split, right_start = split,
           straight = window.gone + flat_length(back.x, back.y);
    /* An apex may fall in a gap that rounding leaves between windows, so a detour to it counts too. It counts
     * twice, to lose against a path that really turns there and so knows the direction in which it arrives.
     */
    if (straight < top->distance &&
        vertex_reach(search, left, flat_in(left_axis, back), 2 * window_way(&window, apex) - straight)) {
        top->side = window.side;
        top->entry = clamped(split, window.low, window.high);
    } else if (top->side == window.side && straight > top->distance * (1 + geodesic_tolerance)) {
        /* Paths that would cross a shorter one to the apex are not shortest. */
        left_end = lesser(split, top->entry);
        right_start = greater(split, top->entry);
    }
    if (window.low < left_end)
        window_carry(
            search, &window,
            (Window){window.low, lesser(window.high, left_end), flat_in(left_axis, back), window.gone, left},
            left_axis, end->distance);
    if (right_start < window.high) {
        Flat axis = axis_after(surface, window.side),
             origin = flat_in(axis, (Flat){window.origin.x - side->length, -window.origin.y});
        window_carry(search, &window,
                     (Window){greater(window.low, right_start), window.high, origin, window.gone, right},
                     axis, start->distance);
    }
}

SURFACE_FUNCTION void geodesic_start_at_corner(Geodesic *search, int32_t corner, double gone) {
    vertex_reach(search, corner, (Flat){0, 0}, gone);
    if (search->surface->vertices[side_start(search->surface, corner)].bends == BENDS_NEVER)
        spread_all_round(search, corner, gone);
}

SURFACE_FUNCTION void start_in_face(Geodesic *search, int32_t face, Point start, int32_t skipped_side) {
    if (face == search->goal_face)
        goal_reach_from(search, start, 0);
    for (int32_t side = 3 * face; side < 3 * face + 3; side++)
        if (side != skipped_side)
            spread_to_side(search, (Window){0, search->surface->sides[side].length,
                                            side_flatten(search->surface, side, start), 0, side});
}

/* A window has no width as seen from its own side, so a start there is a start in each face that shares it.
 */
SURFACE_FUNCTION void geodesic_start(Geodesic *search, int32_t face, Point start) {
    const Surface *surface = search->surface;
    int32_t nearest = 3 * face;
    double least_height = __builtin_inf();
    for (int32_t side = 3 * face; side < 3 * face + 3; side++) {
        double gap = point_gap(start, side_place(surface, side));
        if (gap <= geodesic_tolerance * surface->sides[side].length && face != search->goal_face) {
            geodesic_start_at_corner(search, side, gap);
            return;
        }
        double height = side_flatten(surface, side, start).y;
        nearest = height < least_height ? side : nearest;
        least_height = lesser(height, least_height);
    }
    if (least_height > geodesic_tolerance * surface->sides[nearest].length) {
        start_in_face(search, face, start, NO_SIDE);
        return;
    }
    int32_t side = nearest;
    do {
        start_in_face(search, side / 3, start, side);
        side = side_twin(surface, side);
    } while (side != nearest && --search->steps_left > 0);
}

/* False if it ran out of windows or of steps. */
SURFACE_FUNCTION bool geodesic_finish(Geodesic *search) {
    /* How far the horizon is, in heights of a face. Running far ahead would hide windows from their rivals.
     */
    double lead = search->goal_face < 0 ? 6 : 0.2;
    while (!search->is_full && --search->steps_left > 0) {
        if (search->at_hand_count) {
            window_cross(search, search->at_hand[--search->at_hand_count]);
            continue;
        }
        if (!search->queued || !(search->queue[0].bound < search->shortest * (1 - geodesic_rounding)))
            return true;
        search->horizon = search->queue[0].bound;
        Window window = window_pop(search);
        if (window.side < 0) {
            vertex_leave(search, -1 - window.side, window.origin, window.gone);
            continue;
        }
        const Surface *surface = search->surface;
        search->horizon += lead * surface->sides[window.side].apex_y;
        if (window_trim(&window, surface->sides[window.side].length,
                        visit_of(search, side_start(surface, window.side)),
                        visit_of(search, side_start(surface, side_after(window.side)))))
            window_cross(search, window);
    }
    return false;
}

#endif

#include "plan/grid.h"

#include <string.h>

static Value field_move(Evaluator *ev, Field *field, Value space, const Grid *grid) {
    Span span = field->columns.span;
    Values sizes = values_new(ev->arena, grid->axis_count);
    for (int axis = 0; axis < grid->axis_count; axis++)
        sizes.items[axis] = value_int(grid->sizes[axis]);
    Value moved =
        call_library(ev, "moved_field", VALUES(space, value_text(grid->field), value_list(sizes)), span);
    field->space = moved;
    field->is_moved = true;
    field->columns.width = value_to_int(ev, member_get(ev, moved, "width", span), 1, "a `width`", span);
    field->is_name = ARENA_ARRAY(ev->arena, bool, field->columns.width);
    field->layout = value_to_text(ev, member_get(ev, moved, "layout_note", span), "a `layout_note`", span);
    return moved;
}

void side_move_grids(Evaluator *ev, Side *side, Value record, Grids grids, Span span) {
    Values spaces = values_new(ev->arena, side->count);
    int growth = 0;
    for (int f = 0; f < side->count; f++) {
        Field *field = &side->fields[f];
        int fitted_width = field->columns.width;
        spaces.items[f] = record.list.items.items[f];
        for (int i = 0; i < grids.count; i++)
            if (strcmp(grids.items[i].field, field->columns.name) == 0)
                spaces.items[f] = field_move(ev, field, spaces.items[f], &grids.items[i]);
        field->offset += growth;
        growth += field->columns.width - fitted_width;
        side->is_moved |= field->is_moved;
    }
    side->width += growth;
    record.list.items = spaces;
    if (side->is_moved)
        side->moved_space = value_as_space(ev, record, span);
}

Value row_on_fitted_grids(Evaluator *ev, const Side *side, Value row, Span span) {
    return side->is_moved ? call_library(ev, "moved_row", VALUES(side->moved_space, side->space, row), span)
                          : row;
}

Value outputs_on_moved_grids(Evaluator *ev, const Side *target, Value y, Value outputs, Span span) {
    return target->is_moved ? call_library(ev, "moved_outputs",
                                           VALUES(target->space, target->moved_space, y, outputs), span)
                            : outputs;
}

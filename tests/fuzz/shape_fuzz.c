/* Edge lists, Newick trees and meshes. Each reader is given every input. */
#include "fuzz.h"

#include <assert.h>
#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    bool (*const readers[])(const BundleFile *) = {edge_list_read, newick_read, mesh_read};
    const char *path = fuzz_file(bytes, size);
    for (int r = 0; r < COUNT_OF(readers); r++) {
        Arena arena = {0}, scratch = {0};
        Diagnostics diagnostics = {0};
        Bundle bundle = {0};
        bool is_read = readers[r](&(BundleFile){&bundle, &arena, &scratch, &diagnostics, path,
                                                r == 0 && size % 4 == 0 ? "length" : ""});
        arena_free(&scratch);
        fuzz_report(&diagnostics, is_read);
        for (int a = 0; is_read && a < bundle.arrays.count; a++)
            for (size_t i = 0; i < stored_tensor_count(&bundle.arrays.items[a]); i++)
                assert(isfinite(bundle.arrays.items[a].values[i]));
        arena_free(&arena);
    }
    return 0;
}

"""From an array of covariance matrices to a library that C calls, with whichever qaslang is installed."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import qaslang

CALLER = """
#include "inverse.h"
#include <stdio.h>

int main(void) {
    static char work[INVERSE_WORK_BYTES];
    double x[INVERSE_INPUT_SIZE], y[INVERSE_OUTPUT_SIZE];
    if (inverse_check(INVERSE_MODEL_HASH))
        return 1;
    while (fread(x, sizeof x, 1, stdin))
        if (inverse_predict(x, y, work) || !fwrite(y, sizeof y, 1, stdout))
            return 1;
    return 0;
}
"""

assert Path(qaslang.__file__).is_relative_to(sys.prefix), qaslang.__file__
draws = np.random.default_rng(0).normal(size=(220, 2, 8))
covariances = draws @ draws.transpose(0, 2, 1) / 8
precisions = np.linalg.inv(covariances)

source = "model inverse : SPD(2, layout = full) -> SPD(2, layout = full) { approximator = linear; }"
model = qaslang.Model(source, steps=300, threads=1).fit(covariances[:200], precisions[:200])
predicted = np.asarray(model.predict(covariances[200:]))
np.testing.assert_allclose(predicted, precisions[200:], atol=0.05)

model.build("lib", cpu="baseline")
Path("caller.c").write_text(CALLER)
subprocess.run(
    ["cc", "caller.c", "-Ilib", "-Llib", "-linverse", "-Wl,-rpath,lib", "-o", "caller"], check=True
)
called = subprocess.run(["./caller"], input=covariances[200:].tobytes(), stdout=subprocess.PIPE, check=True)
np.testing.assert_allclose(np.frombuffer(called.stdout).reshape(20, 2, 2), predicted, atol=1e-4)

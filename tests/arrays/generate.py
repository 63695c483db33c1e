"""Writes the files of this folder with NumPy, so that qas is tested on what NumPy really saves.

Run it with any Python that has NumPy. The tests need only the files.
"""

import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

os.chdir(Path(__file__).parent)

ROWS = 12
index = np.arange(ROWS)
u = np.stack([index, index % 5, 7 - index % 3, index % 2, 3 * index % 7, index // 4], axis=1)
grid = u.reshape(ROWS, 2, 3).astype(float)
side = np.where(index % 2 == 0, "left", "côté")
y = np.stack([u[:, 0] + u[:, 1], u[:, 2] - 2 * u[:, 3]], axis=1) / 2
stamp = 1700000000123456789 + index
when = np.datetime64("2024-02-27T21:30") + index * np.timedelta64(15, "h")

header = ["stamp", "when", *(f"u_{i}" for i in range(6)), "side", "y_0", "y_1"]
lines = [",".join(map(str, [stamp[i], when[i], *u[i], side[i], *y[i]])) for i in index]
Path("plain.csv").write_text("\n".join([",".join(header), *lines, ""]), encoding="utf-8")

# The same table in other forms.
plain: dict[str, Any] = {"stamp": stamp, "when": when, "u": grid, "side": side, "y": y}
np.savez("plain.npz", **plain)
np.savez_compressed(
    "same_compressed.npz",
    **plain,
    settings=np.array({"rate": 1}),
    scale=2.5,
    wavelengths=np.arange(5) * 1j,
)
np.savez_compressed(
    "same_swapped.npz",
    stamp=stamp.astype(">u8"),
    when=when.astype(">M8[ns]"),
    u=np.asfortranarray(grid.astype(">f4")),
    side=side.astype(">U9"),
    y=np.asfortranarray(y.astype(">f8")),
)
np.savez_compressed(
    "same_narrow.npz",
    stamp=stamp.astype(str),
    when=when.astype(str),
    u=u.astype("i1"),
    side=np.char.encode(side, "utf-8").reshape(ROWS, 1),
    y=y.astype("f2"),
)
kinds = ["u1", ">i2", "i4", "?", ">u4", "i8"]
columns: dict[str, Any] = {f"u_{i}": u[:, i].astype(kind) for i, kind in enumerate(kinds)}
np.savez_compressed(
    "same_columns.npz",
    stamp=stamp,
    when=when,
    side=side,
    y_0=y[:, 0],
    y_1=y[:, 1],
    **columns,
)
fields = [(name, array.dtype, array.shape[1:]) for name, array in plain.items()]
records = np.zeros(ROWS, np.dtype([("été", "u1"), *fields], align=True))
for name, array in plain.items():
    records[name] = array
np.save("same_records.npy", records)

np.save("u.npy", grid)
with open("u_fortran.npy", "wb") as file:
    np.lib.format.write_array(file, np.asfortranarray(u.astype(">i2")), version=(2, 0))  # type: ignore[no-untyped-call]

# Files that must be refused.
holed = grid.copy()
holed[7, 1, 0] = np.nan
for name, array in {
    "pickled": np.array([row[: 1 + i % 3] for i, row in enumerate(u)], dtype=object),
    "complex": grid + 0j,
    "short": grid[:-1],
    "turned": grid.transpose(0, 2, 1),
    "wide": np.zeros((ROWS, 7)),
    "holed": holed,
}.items():
    np.savez_compressed(f"bad_{name}.npz", **{**plain, "u": array})
with zipfile.ZipFile("bad_workbook.xlsx", "w") as book:
    book.writestr("xl/workbook.xml", "<workbook/>")

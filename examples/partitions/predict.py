"""Predicts a table of many CSV files with Dask, and writes a file for each.

Usage: predict.py MODEL.qfit 'INPUTS-*.csv' 'OUTPUTS-*.csv' [SCHEDULER]
"""

import sys

import dask.dataframe as dd
import pandas as pd
import qaslang
from dask.delayed import delayed


def predict_partition(rows: pd.DataFrame, model: qaslang.Model) -> pd.DataFrame:
    return rows[["shot"]].join(pd.DataFrame(model.predict(rows), index=rows.index))


def main(fitted: str, inputs: str, outputs: str, scheduler: str = "threads") -> None:
    # As a task of its own, the model goes to each worker once, and not once for each partition.
    model = delayed(qaslang.load(fitted), traverse=False)
    table = dd.read_csv(inputs, blocksize=None, float_precision="round_trip")
    columns = {"shot": "int64", "range": "float64", "height": "float64"}
    predictions = table.map_partitions(predict_partition, model, meta=columns)
    predictions.to_csv(outputs, index=False, compute_kwargs={"scheduler": scheduler})


if __name__ == "__main__":
    main(*sys.argv[1:])

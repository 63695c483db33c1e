"""The peers that do one job each."""

import ctypes
import functools
from collections.abc import Iterator
from itertools import pairwise

import formulas
import numpy as np
import ot
import pysiglib
import tl2cgen
import torch
from frameworks import TORCH, onnx_peer, single
from native import Calls, Each
from pyriemann.geometry.mean import mean_riemann
from rows import Array
from subject import Subject
from timing import Runner
from treelite import model_builder

Node = tuple[int, float, int] | float  # a feature, threshold and first child; or a leaf's value


def signature_peer(subject: Subject, paths: Array) -> Runner:
    points, features = single(paths), np.zeros((1, len(paths), 120), np.float32)
    network = onnx_peer(functools.partial(formulas.dense, tensors=subject.tensors), features)

    def run() -> Array:
        features[0] = pysiglib.sig(points, 4)[..., -120:]
        return network.run()

    return Runner("pySigLib, ONNX Runtime", len(paths), run)


def riemann_peer(subject: Subject, inputs: Array, tolerance: float) -> Runner:
    scores, atoms = formulas.network(TORCH, subject.tensors), formulas.karcher_atoms(subject.tensors)
    x = torch.tensor(inputs, dtype=torch.float32)
    return Runner(
        "pyRiemann",
        len(x),
        lambda: [
            mean_riemann(atoms, tol=tolerance, sample_weight=w)
            for w in scores(x).softmax(-1).double().numpy()
        ],
    )


def transport_peer(measures: Array) -> Runner:
    """It is given the costs, and calls POT's solver without the checks around it."""
    clouds = measures.reshape(len(measures), -1, 4)
    problems = [
        (first[:, 0].copy(), second[:, 0].copy(), ot.dist(first[:, 1:], second[:, 1:], "euclidean"))
        for first, second in pairwise(clouds)
    ]
    return Runner(
        "POT", len(problems), lambda: [ot.lp.emd_wrap.emd_c(*problem, 100_000, 1)[1] for problem in problems]
    )


def trees_of(subject: Subject) -> Iterator[dict[int, Node]]:
    tables = {name.rpartition(".")[2]: table for name, table in subject.tensors.items() if "whole" in name}
    for tree, values in enumerate(tables["values"][..., 0]):
        nodes: dict[int, Node] = {}
        waiting = [0]
        for key in waiting:
            if "nodes" in tables:
                threshold, code = tables["nodes"][tree, key]  # see runtime/forest.h
                rest, feature = divmod(int(code), 1 << 21)
                leaf, child = divmod(rest, 1 << 16)
                nodes[key] = values[leaf] if child == key else (feature, threshold, child)
            elif key < len(values) - 1:
                level = (key + 1).bit_length() - 1
                nodes[key] = (
                    int(tables["features"][tree, level]),
                    tables["thresholds"][tree, level],
                    2 * key + 1,
                )
            else:
                nodes[key] = values[key - len(values) + 1]
            if isinstance(node := nodes[key], tuple):
                waiting += [node[2], node[2] + 1]
        yield nodes


@functools.cache
def compiled_trees(subject: Subject) -> str:
    """The same trees on the inputs as they are written, compiled by TL2cgen."""
    factor, offset = formulas.real_scaling(subject.tensors)
    center, spread = subject.tensors["features.x.center"], subject.tensors["features.x.spread"]
    trees = list(trees_of(subject))
    builder = model_builder.ModelBuilder(
        threshold_type="float32",
        leaf_output_type="float32",
        metadata=model_builder.Metadata(len(center), "kRegressor", False, 1, [1], (1, 1)),
        tree_annotation=model_builder.TreeAnnotation(len(trees), [0] * len(trees), [0] * len(trees)),
        postprocessor=model_builder.PostProcessorFunc("identity"),
        base_scores=[offset],
    )
    for nodes in trees:
        builder.start_tree()
        for key, node in nodes.items():
            builder.start_node(key)
            if isinstance(node, tuple):
                feature, threshold, child = node
                cut = center[feature] + spread[feature] * threshold
                builder.numerical_test(
                    feature,
                    cut,
                    default_left=True,
                    opname="<=",
                    left_child_key=child,
                    right_child_key=child + 1,
                )
            else:
                builder.leaf(float(factor * node))
            builder.end_node()
        builder.end_tree()
    path = str(subject.folder / f"{subject.name}_tl2cgen.so")
    tl2cgen.export_lib(builder.commit(), "gcc", path, params={"parallel_comp": 16}, options=["-march=native"])
    return path


def tree_peer(subject: Subject, inputs: Array) -> Runner:
    """Its generated function, called from C for each row."""
    x, y = single(inputs), np.zeros(len(inputs), np.float32)
    calls = Calls(ctypes.CDLL(compiled_trees(subject)).predict, len(x), Each(x), 0, Each(y))

    def run() -> Array:
        y[:] = 0  # it adds to the output
        calls()
        return y

    return Runner("TL2cgen", len(x), run, calls)


def tree_predictor(subject: Subject, inputs: Array) -> Runner:
    predictor, x = tl2cgen.Predictor(compiled_trees(subject), nthread=1), tl2cgen.DMatrix(single(inputs))
    return Runner("TL2cgen", len(inputs), lambda: predictor.predict(x))

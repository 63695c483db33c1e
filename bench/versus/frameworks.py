"""A formula, made ready to run in each general framework, on one thread."""

import io
import warnings
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import onnx_runtime
import torch
import torch._inductor.config
from formulas import Function, Library
from rows import Array
from timing import Runner

torch.set_num_threads(1)
torch.set_grad_enabled(False)
torch._inductor.config.cpp.vec_isa_ok = True  # or it tries each instruction set in a process of its own
jax.config.update("jax_cpu_enable_async_dispatch", False)

TORCH = Library(torch, lambda a: torch.tensor(a, dtype=torch.float32), lambda z: z.softmax(-1), torch.relu)
JAX = Library(jnp, lambda a: jnp.asarray(a, jnp.float32), jax.nn.softmax, jax.nn.relu)
Formula = Callable[[Library], Function]


class Wrapped(torch.nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, function: Function) -> None:
        super().__init__()
        self.function = function

    def forward(self, x: Array) -> Array:
        return self.function(x)


def single(inputs: Array) -> Array:
    return np.ascontiguousarray(inputs, np.float32)


def onnx_peer(formula: Formula, batches: Array) -> Runner:
    """A call from C for each of the batches, which are read where they lie."""
    function, first, exported = formula(TORCH), torch.tensor(batches[0]), io.BytesIO()
    # Tracing gives the same graph as the newer exporter, in a small part of its time.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Wrapped(function).eval(),
            (first,),
            exported,
            input_names=[onnx_runtime.INPUT],
            output_names=[onnx_runtime.OUTPUT],
            dynamo=False,
        )
    y = np.zeros((len(batches), *function(first).shape), np.float32)
    calls = onnx_runtime.runs_of(exported.getvalue(), batches, y)

    def run() -> Array:
        calls()
        return y.reshape(len(batches) * len(first), -1)

    return Runner("ONNX Runtime", len(batches) * len(first), run, calls)


def torch_peer(formula: Formula, inputs: Array) -> Runner:
    eager, tensor = formula(TORCH), torch.tensor(single(inputs))
    return Runner("PyTorch", len(inputs), lambda: eager(tensor))


def compiled_torch_peer(formula: Formula, inputs: Array) -> Runner:
    compiled = torch.compile(formula(TORCH), dynamic=False, options={"freezing": True})
    tensor = torch.tensor(single(inputs))
    return Runner("PyTorch compiled", len(inputs), lambda: compiled(tensor))


def jax_peer(function: Function, inputs: Array, name: str = "JAX") -> Runner:
    array = jnp.asarray(single(inputs))
    jitted = jax.jit(function).lower(array).compile()
    return Runner(name, len(inputs), lambda: jitted(array).block_until_ready())

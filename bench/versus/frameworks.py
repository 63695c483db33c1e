"""A formula, made ready to run in each general framework, on one thread."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import onnxruntime
import torch
from formulas import Function, Library
from rows import Array

torch.set_num_threads(1)
torch.set_grad_enabled(False)
jax.config.update("jax_cpu_enable_async_dispatch", False)

TORCH = Library(torch, lambda a: torch.tensor(a, dtype=torch.float32), lambda z: z.softmax(-1), torch.relu)
JAX = Library(jnp, lambda a: jnp.asarray(a, jnp.float32), jax.nn.softmax, jax.nn.relu)
Formula = Callable[[Library], Function]


@dataclass
class Peer:
    name: str
    run: Callable[[], Any]  # on inputs that are already in its own form


class Wrapped(torch.nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, function: Function) -> None:
        super().__init__()
        self.function = function

    def forward(self, x: Array) -> Array:
        return self.function(x)


def onnx_peer(function: Function, x: Array) -> Peer:
    """Its input and output are bound once, as a C caller's would be."""
    exported = torch.onnx.export(Wrapped(function).eval(), (torch.tensor(x),), dynamo=True, verbose=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported.model_proto.SerializeToString(), options)
    y = session.run(None, {session.get_inputs()[0].name: x})[0]
    binding = session.io_binding()
    binding.bind_cpu_input(session.get_inputs()[0].name, x)
    binding.bind_output(session.get_outputs()[0].name, "cpu", 0, y.dtype, y.shape, y.ctypes.data)

    def run() -> Array:
        session.run_with_iobinding(binding)
        return y

    return Peer("ONNX Runtime", run)


def peers_of(formula: Formula, inputs: Array, is_plain: bool) -> Iterator[Peer]:
    """ONNX has no eigenvalues, and PyTorch compiles none, so those two take only plain formulas."""
    x = np.ascontiguousarray(inputs, np.float32)
    eager, tensor = formula(TORCH), torch.tensor(x)
    yield Peer("PyTorch", lambda: eager(tensor))
    array = jnp.asarray(x)
    jitted = jax.jit(formula(JAX)).lower(array).compile()
    yield Peer("JAX", lambda: jitted(array).block_until_ready())
    if is_plain:
        torch.compiler.reset()
        compiled = torch.compile(eager, dynamic=False, options={"freezing": True})
        yield Peer("PyTorch compiled", lambda: compiled(tensor))
        yield onnx_peer(eager, x)

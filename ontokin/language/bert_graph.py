"""A BERT model's published weights as an int8 ONNX graph.

Published int8 graphs scale activations by batch, so a text's vector moves with its neighbours.
This one scales each token by itself, and takes batches of one length, so it needs no padding or mask.
A few channels are far larger than the rest, so half of each channel's size moves into the weights (SmoothQuant).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

_FUSED = "com.microsoft"
_LOWEST_GELU = 0.17
_GELU_ZERO = 16  # of the 256 levels, so many are below zero


class _Graph:
    """With no `sizes` it computes in floats, and gives what is needed to measure them."""

    def __init__(self, weights: Mapping[str, Any], config: Mapping[str, Any], sizes: list[Any] | None) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._measured: list[str] = []
        self._weights, self._config, self._sizes = weights, config, sizes
        self._epsilon = config["layer_norm_eps"]

    def model(self) -> bytes:
        states = self._op(
            "LayerNormalization", "embeddings", *self._pair("embeddings.LayerNorm"), epsilon=self._epsilon
        )
        for layer in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{layer}")
        shape, names = ["texts", "tokens", self._config["hidden_size"]], [states] if self._sizes else self._measured
        given, *taken = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in ("embeddings", *names)
        )
        graph = helper.make_graph(self._nodes, "bert", [given], taken, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())

    def _layer(self, states: str, name: str) -> str:
        projections = (self._pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        weight, bias = map(np.concatenate, zip(*projections, strict=True))
        joined = self._smoothed_product(states, weight)
        parts = [f"{joined}.{part}" for part in "qkv"]
        self._nodes.append(helper.make_node("Split", [joined], parts, axis=2))
        attended = self._op(
            "MultiHeadAttention", *parts, bias, domain=_FUSED, num_heads=self._config["num_attention_heads"]
        )
        states = self._residual(attended, states, f"{name}.attention.output")
        weight, bias = self._pair(f"{name}.intermediate.dense")
        widened = self._op("BiasGelu", self._smoothed_product(states, weight), bias, domain=_FUSED)
        return self._residual(widened, states, f"{name}.output", _GELU_ZERO)

    def _residual(self, change: str, states: str, name: str, zero: int = 128) -> str:
        weight, bias = self._pair(f"{name}.dense")
        summed = self._op("Add", self._op("Add", self._product(change, weight, zero), bias), states)
        return self._op("LayerNormalization", summed, *self._pair(f"{name}.LayerNorm"), epsilon=self._epsilon)

    def _smoothed_product(self, states: str, weight: Any) -> str:
        self._measured.append(states)
        if not self._sizes:
            return self._product(states, weight)
        # In coarse steps, so that every processor arrives at the same graph.
        shift = 2 ** (np.round(2 * np.log2(self._sizes[len(self._measured) - 1] + 1e-3)) / 4)
        return self._product(self._op("Mul", states, 1 / shift), weight * shift)

    def _product(self, states: str, weight: Any, zero: int = 128) -> str:
        if not self._sizes:
            return self._op("MatMul", states, weight.T)
        column_steps = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(127)
        columns = np.round(weight / column_steps[:, None]).astype(np.int8).T
        least = np.float32(_LOWEST_GELU * (255 - zero) / zero)
        floor = least if zero == _GELU_ZERO else self._op("Neg", self._op("ReduceMin", states, axes=[-1]))
        reach = self._op("Max", self._op("ReduceMax", states, axes=[-1]), floor)
        step, level = np.float32(1 / (255 - zero)), np.uint8(zero)
        rows = self._op("QuantizeLinear", self._op("Div", states, reach), step, level)
        return self._op(
            "Mul", self._op("MatMulIntegerToFloat", rows, columns, step, column_steps, level, domain=_FUSED), reach
        )

    def _pair(self, name: str) -> tuple[Any, Any]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(operator, names, [f"value{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)


def build(weights: Mapping[str, Any], config: Mapping[str, Any], sample: Any) -> bytes:
    """The graph takes each token's summed embeddings, as in `sample`, and gives the last layer's states."""
    session = onnxruntime.InferenceSession(_Graph(weights, config, None).model(), providers=["CPUExecutionProvider"])
    sizes = [np.abs(states).max(axis=(0, 1)) for states in session.run(None, {"embeddings": sample})]
    return _Graph(weights, config, sizes).model()

"""A BERT model's published weights as an int8 ONNX graph.

Published int8 graphs scale activations by batch, so a text's vector moves with its neighbours.
This one scales each token by itself, and takes batches of one length, so it needs no padding or mask.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

_FUSED = "com.microsoft"


class _Graph:
    def __init__(self, weights: Mapping[str, Any], config: Mapping[str, Any]) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._weights = weights
        self._heads = config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]

    def embeddings(self, summed: str) -> str:
        return self._op("LayerNormalization", summed, *self._pair("embeddings.LayerNorm"), epsilon=self._epsilon)

    def layer(self, states: str, name: str) -> str:
        projections = zip(
            *(self._pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value")), strict=True
        )
        weight, bias = map(np.concatenate, projections)
        joined = self._product(states, weight)
        parts = [f"{joined}.{part}" for part in "qkv"]
        self.nodes.append(helper.make_node("Split", [joined], parts, axis=2))
        attended = self._op("MultiHeadAttention", *parts, bias, domain=_FUSED, num_heads=self._heads)
        states = self._residual(attended, states, f"{name}.attention.output")
        weight, bias = self._pair(f"{name}.intermediate.dense")
        widened = self._op("BiasGelu", self._product(states, weight), bias, domain=_FUSED)
        return self._residual(widened, states, f"{name}.output")

    def _residual(self, change: str, states: str, name: str) -> str:
        weight, bias = self._pair(f"{name}.dense")
        inputs = (self._product(change, weight), states, *self._pair(f"{name}.LayerNorm"), bias)
        return self._op("SkipLayerNormalization", *inputs, domain=_FUSED, epsilon=self._epsilon)

    def _product(self, states: str, weight: Any) -> str:
        step, zero = np.float32(1 / 127), np.uint8(128)
        column_steps = np.maximum(np.abs(weight).max(axis=1), 1e-12) * step
        columns = np.round(weight / column_steps[:, None]).astype(np.int8).T
        lowest = self._op("Neg", self._op("ReduceMin", states, axes=[-1]))
        reach = self._op("Max", self._op("ReduceMax", states, axes=[-1]), lowest)
        rows = self._op("QuantizeLinear", self._op("Div", states, reach), step, zero)
        return self._op(
            "Mul",
            self._op("MatMulIntegerToFloat", rows, columns, step, column_steps, zero, domain=_FUSED),
            reach,
        )

    def _pair(self, name: str) -> tuple[Any, Any]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def build(weights: Mapping[str, Any], config: Mapping[str, Any]) -> bytes:
    """The graph takes each token's summed embeddings, and gives the last layer's states."""
    graph = _Graph(weights, config)
    states = graph.embeddings("embeddings")
    for layer in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}")
    shape = ["texts", "tokens", config["hidden_size"]]
    given, taken = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in ("embeddings", states))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", [given], [taken], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())

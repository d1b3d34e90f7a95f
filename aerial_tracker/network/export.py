"""Writes a frozen module as an ONNX graph, with its costly part in 8 bits.

torch's own exporter takes seconds, which a drone would wait for at every start. Tracing the few
operations that our layers use takes milliseconds.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, fx, nn

OPSET, IR_VERSION = 17, 8
LARGEST_WEIGHT = 63
"""Seven bits. With eight, sums of products saturate on x86 processors that lack VNNI."""
PLAIN = {
    **{name: name.title() for name in ("add", "sub", "mul", "abs", "exp", "relu", "sigmoid")},
    "truediv": "Div",
    "matmul": "MatMul",
    "clamp": "Clip",
}
RESHAPING = ("flatten", "unflatten", "unsqueeze", "view", "getitem")


def export(
    traced: fx.GraphModule,
    examples: Sequence[Tensor],
    ranges: Mapping[fx.Node, tuple[float, float]],
) -> bytes:
    """The graph for inputs like the examples. Nodes with a range of values are held in 8 bits."""
    writer = _Writer(traced, ranges)
    writer.run(*examples)
    graph = helper.make_graph(writer.nodes, "net", writer.inputs, writer.outputs, writer.constants)
    opsets = [helper.make_opsetid("", OPSET)]
    model: bytes = helper.make_model(
        graph, opset_imports=opsets, ir_version=IR_VERSION
    ).SerializeToString()
    return model


class _Writer(fx.Interpreter):
    """Runs a traced module, and writes down each step."""

    def __init__(
        self, traced: fx.GraphModule, ranges: Mapping[fx.Node, tuple[float, float]]
    ) -> None:
        super().__init__(traced)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []
        self._ranges = ranges
        self._names: dict[fx.Node, str] = {}
        self._steps: dict[str, float] = {}
        """For each 8-bit tensor, the value of one level."""

    def run_node(self, n: fx.Node) -> Any:
        value = super().run_node(n)
        if n.op == "output":
            self.outputs = list(map(_describe, map(self._operand, n.args[0]), value))  # type: ignore[arg-type]
        elif n.op == "placeholder":
            self.inputs.append(_describe(n.name, value))
            self._name(n, self._add("Cast", [n.name], to=onnx.TensorProto.FLOAT))
        elif isinstance(value, Tensor) and any(node in self._names for node in n.all_input_nodes):
            self._name(n, self._write(n, value))
        return value

    def _name(self, node: fx.Node, name: str) -> None:
        self._names[node] = (
            self._rounded(name, *self._ranges[node]) if node in self._ranges else name
        )

    def _operand(self, argument: Any) -> str:
        """A value's name. What does not depend on the inputs is a constant."""
        if not isinstance(argument, fx.Node):
            return self._constant(np.float32(argument))
        return self._names.get(argument) or self._operand(self.env[argument])

    def _write(self, node: fx.Node, value: Tensor) -> str:
        operation = getattr(node.target, "__name__", node.target)
        values, _ = self.fetch_args_kwargs_from_env(node)
        if operation in ("sub", "truediv") and getattr(node.args[1], "op", "") == "get_attr":
            # The runtime is slow to broadcast along three colours, so the constant is repeated.
            whole = self._constant(values[1].expand_as(value).contiguous())
            return self._add(PLAIN[operation], [self._operand(node.args[0]), whole])
        if operation in PLAIN:
            return self._add(PLAIN[operation], list(map(self._operand, node.args)))
        if operation == "cat":
            return self._add("Concat", list(map(self._operand, node.args[0])), axis=values[1])  # type: ignore[arg-type]
        source = self._operand(node.args[0])
        if node.op == "call_module":
            return self._layer(self.submodules[operation], source)
        if operation == "permute":
            return self._add("Transpose", [source], perm=values[1:])
        if operation == "normalize":
            return self._add("LpNormalization", [source], axis=node.kwargs["dim"])
        if operation == "getitem" and value.numel() < values[0].numel():
            places = torch.arange(values[0].numel()).view(values[0].shape)[values[1]]
            return self._add("Gather", [self._reshaped(source, [-1]), self._constant(places)])
        if operation in RESHAPING:
            return self._reshaped(source, value.shape)
        raise NotImplementedError(f"{operation} has no ONNX form here")

    def _reshaped(self, source: str, shape: Sequence[int]) -> str:
        return self._add("Reshape", [source, self._constant(np.array(shape))])

    def _layer(self, layer: nn.Module, source: str) -> str:
        if isinstance(layer, nn.Linear):
            return self._add("Gemm", [source, *map(self._constant, layer.parameters())], transB=1)
        if isinstance(layer, nn.Upsample):
            scales = np.array([1, 1, layer.scale_factor, layer.scale_factor], np.float32)
            return self._add("Resize", [source, "", self._constant(scales)])
        window = {
            name: np.resize(getattr(layer, field), count).tolist()
            for name, field, count in (
                ("kernel_shape", "kernel_size", 2),
                ("strides", "stride", 2),
                ("pads", "padding", 4),
            )
        }
        if isinstance(layer, nn.Conv2d):
            return self._add("Conv", [source, *self._parameters(layer, source)], **window)
        pools: dict[type, str] = {nn.MaxPool2d: "MaxPool", nn.AvgPool2d: "AveragePool"}
        return self._add(pools[type(layer)], [source], **window)

    def _parameters(self, conv: nn.Conv2d, source: str) -> list[str]:
        """A convolution's weight and bias, as integers if its input is."""
        weight, bias = (parameter.numpy() for parameter in conv.parameters())
        if source not in self._steps:
            return [self._constant(weight), self._constant(bias)]
        steps = np.maximum(abs(weight).max((1, 2, 3)) / LARGEST_WEIGHT, np.float32(1e-6))
        names = []
        for values, step, kind in (
            (weight, steps, np.int8),
            (bias, steps * np.float32(self._steps[source]), np.int32),
        ):
            levels = np.rint(values.T / step).T.astype(kind)
            parts = levels, step, np.zeros(len(step), kind)
            names.append(self._add("DequantizeLinear", list(map(self._constant, parts)), axis=0))
        return names

    def _rounded(self, source: str, low: float, high: float) -> str:
        """To 8 bits and back. The runtime fuses such pairs with the operations between them."""
        step = (high - low) / 255
        scale = self._constant(np.float32(step)), self._constant(np.uint8(round(-low / step)))
        name = self._add(
            "DequantizeLinear", [self._add("QuantizeLinear", [source, *scale]), *scale]
        )
        self._steps[name] = step
        return name

    def _add(self, operation: str, sources: list[str], **attributes: Any) -> str:
        name = f"{operation}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, sources, [name], name, **attributes))
        return name

    def _constant(self, values: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name


def _describe(name: str, tensor: Tensor) -> onnx.ValueInfoProto:
    kind = helper.np_dtype_to_tensor_dtype(tensor.numpy().dtype)
    return helper.make_tensor_value_info(name, kind, tensor.shape)

"""Writes what we ship of a model: its adapter, and an ONNX graph that holds none of the base's weights."""

import io
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.torch import load_file, save_file

from training.adapted import Adapted
from unstuck_probe.onnx_models import is_attached


def save_adapter(model: torch.nn.Module, path: Path) -> None:
    adapter = {}
    for name, weight in model.named_parameters():
        if weight.requires_grad and is_attached(name):
            adapter[name] = weight.detach().half()
    save_file(adapter, path)


def save_graph(model: torch.nn.Module, inputs: Mapping[str, int], output: str, path: Path) -> None:
    """`inputs` gives the width that each input has for a token. The model is of no use afterwards."""
    for layer in model.modules():
        if isinstance(layer, Adapted):
            layer.weight.data = layer.weight.data.T.contiguous()
    written = io.BytesIO()
    torch.onnx.export(
        model.eval(),
        tuple(torch.zeros(1, 9, width) for width in inputs.values()),
        written,
        input_names=list(inputs),
        output_names=[output],
        dynamic_axes={name: {1: "tokens"} for name in (*inputs, output)},
        do_constant_folding=False,
        dynamo=False,
        opset_version=17,
    )
    graph = _without_base(onnx.load_from_string(written.getvalue()))
    onnx.save(_with_constants_foldable(graph), path)


def saved_weights(adapter: Path, graph: Path) -> dict[str, torch.Tensor]:
    """All that was learnt, by name. What is no part of the adapter is in the graph."""
    weights = load_file(adapter)
    for tensor in onnx.load(graph, load_external_data=False).graph.initializer:
        if not is_attached(tensor.name):
            weights[tensor.name] = torch.tensor(numpy_helper.to_array(tensor))
    return weights


def _without_base(model: onnx.ModelProto) -> onnx.ModelProto:
    """Each of the base's tensors becomes a placeholder, and each product with one of its matrices works on bytes."""
    graph = model.graph
    shapes = {it.name: list(it.dims) for it in graph.initializer if is_attached(it.name)}
    placeholders = {name: (TensorProto.FLOAT, shape) for name, shape in shapes.items()}
    for node in graph.node:
        node.name = ""
        if node.op_type == "MatMul" and (weight := node.input[1]) in shapes:
            scales = weight.replace(".weight", ".scales")
            placeholders[weight] = (TensorProto.INT8, shapes[weight])
            placeholders[scales] = (TensorProto.FLOAT, shapes[weight][1:])
            node.op_type, node.domain = "DynamicQuantizeMatMul", "com.microsoft"
            node.input.append(scales)
    kept = [it for it in graph.initializer if it.name not in shapes]
    del graph.initializer[:]
    graph.initializer.extend([*kept, *(_placeholder(name, *described) for name, described in placeholders.items())])
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model


def _with_constants_foldable(model: onnx.ModelProto) -> onnx.ModelProto:
    """A product that no input bears on, such as DeBERTa's with its positions, is written in standard operators.

    onnxruntime works those out once, when it loads the graph. Its own operators it would run for every message.
    """
    constant = {tensor.name for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        is_constant = constant.issuperset(name for name in node.input if name)
        if is_constant:
            constant.update(node.output)
        if is_constant and node.op_type == "DynamicQuantizeMatMul":
            states, weight, scales = node.input
            (product,) = node.output
            nodes.append(helper.make_node("Cast", [weight], [f"{product}.weight"], to=TensorProto.FLOAT))
            nodes.append(helper.make_node("MatMul", [states, f"{product}.weight"], [f"{product}.unscaled"]))
            nodes.append(helper.make_node("Mul", [f"{product}.unscaled", scales], [product]))
        else:
            nodes.append(node)
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model


def _placeholder(name: str, kind: int, shape: list[int]) -> TensorProto:
    tensor = TensorProto(name=name, data_type=kind, dims=shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="attached-when-loaded")
    return tensor

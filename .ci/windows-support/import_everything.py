"""Shows that trimming the installer's libraries took nothing that Rubricator imports, even inside a function."""

import ast
import importlib
import warnings
from pathlib import Path

import rubricator.core

SKIPPED = ("ray", "fcntl", "_typeshed", "rubricator")

names = {"transformers.models.bert.modeling_bert", "torch.onnx", "torch._dynamo"}  # which their libraries load late
for file in Path(rubricator.core.__file__).parents[1].rglob("*.py"):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module)
warnings.simplefilter("ignore")
for name in sorted(names):
    if name.partition(".")[0] not in SKIPPED:
        importlib.import_module(name)

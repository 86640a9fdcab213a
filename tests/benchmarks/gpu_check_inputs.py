"""Writes a folder that holds gpu_check.py and all that it needs, in under 60 MB, to take to a computer with a GPU."""

import json
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path

import platformdirs
from data_sets import add_shrink_flag, load, open_cache, parser, shrunk
from safetensors.torch import load_file, save_file
from throughput import EXAMPLES

import rubricator.core
import rubricator.trainer
from rubricator.core.inference.encoder_files import CONFIG, TOKENIZER, WEIGHTS
from rubricator.core.inference.fetching import fetch_weights
from rubricator.core.training.options import TrainOptions

SCRIPTS = ("gpu_check.py", "scoring.py", "tables.py", "throughput.py")
MOST_BYTES = 60 * 10**6


def copy_code(folder):
    """With the one library that the trainer needs and that images for deep learning often lack."""
    for package in (rubricator.core, rubricator.trainer, platformdirs):
        target = folder.joinpath(*package.__name__.split("."))
        shutil.copytree(Path(package.__file__).parent, target, ignore=shutil.ignore_patterns("__pycache__"))
    for name in SCRIPTS:
        shutil.copy(Path(__file__).with_name(name), folder)


def copy_encoder(weights, folder):
    """At half precision, which halves its size."""
    folder.mkdir()
    for name in (CONFIG, TOKENIZER):
        shutil.copy(weights / name, folder)
    tensors = load_file(weights / WEIGHTS)
    halved = {name: each.half() if each.is_floating_point() else each for name, each in tensors.items()}
    save_file(halved, folder / WEIGHTS, {"format": "pt"})


def main():
    flags = parser(__doc__)
    add_shrink_flag(flags)
    arguments = flags.parse_args()
    folder, data_set = arguments.work / "gpu-check", load(arguments.data, "arxiv")
    shutil.rmtree(folder, ignore_errors=True)
    copy_code(folder)
    copy_encoder(fetch_weights(arguments.encoder), folder / "encoder")
    count = shrunk(EXAMPLES, arguments)
    examples = data_set.draw(count, 0)
    replace(data_set, everything=examples).job(examples, TrainOptions(), open_cache(arguments)).save(folder)
    (folder / "test.json").write_text(json.dumps([asdict(each) for each in data_set.test[:count]]), encoding="utf-8")
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"{folder} holds {size / 10**6:.0f} MB. On a computer with a GPU, run the gpu_check.py that is in it.")
    if size > MOST_BYTES:
        sys.exit(f"That is more than {MOST_BYTES // 10**6} MB. Choose a smaller encoder.")


if __name__ == "__main__":
    main()

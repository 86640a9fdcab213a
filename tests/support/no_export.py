"""For tests of training alone, since tracing a head for ONNX takes longer than training it on tiny data."""

import torch

from rubricator.core.inference.tokens import head_inputs


def skip_export(monkeypatch):
    """The head still runs once on the CPU, as it would for its export. Its file is empty."""

    def run_once(head, texts, path, _base):
        with torch.no_grad():
            head.eval()(*map(torch.from_numpy, head_inputs(texts).values()))[0].numpy()
        path.touch()

    monkeypatch.setattr("rubricator.trainer.jobs.export_head", run_once)
    monkeypatch.setattr("rubricator.trainer.jobs.check_export", lambda *_: None)

import pytest
import torch

from rubricator.trainer.calibration import calibrate
from rubricator.trainer.targets import Targets


def test_overconfident_and_shifted_logits_are_brought_back():
    torch.manual_seed(0)
    true = 2 * torch.randn(2000, 5) - 2
    yes = torch.bernoulli(true.sigmoid())
    calibration = calibrate(2 * true + 1, Targets(yes, torch.ones_like(yes).bool(), single_label=False))
    assert (calibration.slope, calibration.shift, calibration.rivalry) == pytest.approx((0.5, -0.5, 0), abs=0.1)
    assert 0.2 < calibration.threshold < 0.5

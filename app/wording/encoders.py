"""What is said of encoders."""

from rubricator.core.util.progress import Step


def download_notice(step: Step) -> str:
    amount = f": {step.done / 1e6:.0f} of {step.total / 1e6:.0f} MB" if step.total > 1e6 else ""
    return f"{step.stage}. It comes from huggingface.co, once{amount}. No text of yours is sent."

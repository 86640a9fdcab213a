"""What `rubricator doctor` and Help ▸ Check this computer say."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rubricator.core.diagnostics.doctor import DeviceUse, Diagnosis


def diagnosis_text(found: "Diagnosis") -> str:
    versions, card = found.versions, found.gpu
    facts = [
        f"Rubricator {versions['rubricator']} runs on {found.system}, and uses {found.cores} of the CPU's cores.",
        f"It has Python {versions['python']}, torch {versions['torch']} and ONNX Runtime {versions['onnxruntime']}.",
        "The default encoder is on this computer."
        if found.has_default_encoder
        else "The default encoder has not been downloaded yet.",
        f"The log is {found.log}.",
    ]
    devices = [_where("The encoder", found.encoder), _where("Training", found.training)]
    if card:
        capability, cuda = (".".join(map(str, each)) for each in (card.capability, card.driver_cuda))
        devices.insert(0, f"The GPU is {card.name}, with compute capability {capability} and a driver for CUDA {cuda}.")
    return "\n\n".join(filter(None, ("\n".join(facts), "\n".join(devices), found.advice, found.command)))


def _where(work: str, use: "DeviceUse") -> str:
    if use.device is None:
        return f"{work} cannot run. {use.reason}"
    return f"{work} runs on the CPU, because {use.reason}." if use.device == "cpu" else f"{work} runs on the GPU."

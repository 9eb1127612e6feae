"""Where a network trains."""

import torch

from inarow.errors import InputError, notify

CPU = torch.device("cpu")


def choose_device(name: str) -> torch.device:
    """`auto` takes a GPU only if torch can run on it."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return CPU
    if not torch.cuda.is_available():
        raise InputError("learner.device is cuda, but torch finds no CUDA device. Use auto or cpu.")
    try:  # torch also lists GPUs that its build has no kernels for
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        fault = f"torch cannot run on this GPU ({str(error).strip().splitlines()[0]})"
        if name == "cuda":
            raise InputError(f"learner.device is cuda, but {fault}. Use auto or cpu.") from None
        notify(f"Training on the CPU, as {fault}.")
        return CPU
    return torch.device("cuda")

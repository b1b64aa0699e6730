"""PyTorch device and precision selection."""

import contextlib
import threading
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from parser.engine.weights import Weights, validate_weights
from parser.errors import InputError
from parser.kernels.linear import QuantizedLinear

_MIN_QUANTIZED_INPUT_SIZE = 256


def choose_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"--device {name}: {str(error).splitlines()[0]}") from None
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Return whether `device` has bfloat16 products that are faster than float32 ones."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    # Intel's AVX-512 instruction for bfloat16 has no more throughput than the one for float32.
    extension = "amx_bf16" if "Intel" in capabilities.get("cpu_name", "") else "avx512_bf16"
    return device.type == "cpu" and bool(capabilities.get(extension))


def autocast_bfloat16(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, has_bfloat16(device))


@contextlib.contextmanager
def enter_inference_mode(device: torch.device) -> Iterator[None]:
    # Each worker thread processes a batch, so intra-op threads would oversubscribe the CPU.
    if threading.current_thread().name.startswith("cubeparse") and torch.get_num_threads() > 1:
        torch.set_num_threads(1)
    with torch.inference_mode(), autocast_bfloat16(device):
        yield


class _QuantizedLinearModule(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias
        self._linear = QuantizedLinear(linear.weight.numpy(), bias.numpy())

    def forward(self, values: Tensor) -> Tensor:
        outputs = self._linear(values.flatten(0, -2).numpy())
        return torch.from_numpy(outputs).view(*values.shape[:-1], outputs.shape[1])


def _is_worth_quantizing(linear: nn.Linear, device: torch.device) -> bool:
    """Narrow layers gain little speed from int8, so they keep their precision."""
    return device.type == "cpu" and linear.in_features >= _MIN_QUANTIZED_INPUT_SIZE


def load_weights(module: nn.Module, weights: Weights, device: torch.device) -> None:
    """Load `weights` for inference, with linear layers in the fastest precision for `device`."""
    for path, submodule in list(module.named_modules()):
        for name, parameter in list(submodule.named_parameters(path, recurse=False)):
            tensor = torch.tensor(validate_weights(weights, {name: tuple(parameter.shape)})[name])
            setattr(submodule, name.rpartition(".")[2], nn.Parameter(tensor, requires_grad=False))
        if isinstance(submodule, nn.Linear) and has_bfloat16(device):
            submodule.to(torch.bfloat16)
        elif isinstance(submodule, nn.Linear) and _is_worth_quantizing(submodule, device):
            module.set_submodule(path, _QuantizedLinearModule(submodule))
    module.to(device).eval()

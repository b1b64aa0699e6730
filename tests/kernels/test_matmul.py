"""Quantized products against NumPy, with every instruction set."""

import ctypes
import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from llvmlite import binding, ir

from parser.kernels.instruction_sets import INSTRUCTION_SETS, select_instruction_set
from parser.kernels.linear import QuantizedLinear
from parser.kernels.matmul import pack_int8_matrix
from parser.kernels.microkernels import (
    FIRST_WEIGHT_ROW,
    INITIAL_SUM_ROW,
    ROW_BLOCK_SIZE,
    SCALE_ROW,
    emit_tile_product,
)
from tests.support import FIXTURES

INPUT_SIZE = 40
X86_TRIPLE, ARM_TRIPLE = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"
HASWELL_FEATURES = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse4.2"


@pytest.mark.parametrize(("rows", "inputs", "outputs"), [(1, 3, 5), (131, 128, 70), (7, 67, 64)])
def test_quantized_linear_matches_floats(rows, inputs, outputs):
    sample = np.random.default_rng(0).standard_normal
    vectors, weights, bias = (sample(s, "f4") for s in ((rows, inputs), (outputs, inputs), outputs))
    vectors *= np.logspace(-3, 3, rows, dtype="f4")[:, None]
    errors = QuantizedLinear(weights, bias)(vectors) - (vectors @ weights.T + bias)
    assert (np.abs(errors) < 0.06 * np.linalg.norm(vectors, axis=1, keepdims=True)).all()


def test_quantized_linear_resolves_small_inputs_beside_an_outlier():
    sample = np.random.default_rng(0).standard_normal
    vectors, weights = sample((50, 768), "f4"), sample((64, 768), "f4")
    vectors[:, 77], weights[:, 77] = 60, 0
    expected = vectors @ weights.T
    errors = QuantizedLinear(weights, np.zeros(64))(vectors) - expected
    assert errors.std() < 0.04 * expected.std()  # Without the rotation, it is 0.14.


def build_module(name, input_count):
    """Return an LLVM module with `multiply(tile, inputs, out)`."""
    module, index_type = ir.Module(), ir.IntType(64)
    pointers = [item.as_pointer() for item in (ir.FloatType(), ir.IntType(8), ir.FloatType())]
    function = ir.Function(module, ir.FunctionType(ir.VoidType(), pointers), "multiply")
    builder, (tile, values, out) = ir.IRBuilder(function.append_basic_block()), function.args
    inputs = [builder.gep(values, [index_type(row * INPUT_SIZE)]) for row in range(input_count)]
    emit_tile_product(
        builder, INSTRUCTION_SETS[name], tile, inputs, index_type(INPUT_SIZE // 4), out
    )
    builder.ret_void()
    return binding.parse_assembly(str(module))


@pytest.fixture(autouse=True)
def llvm_targets():
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()


@pytest.mark.parametrize("input_count", [1, ROW_BLOCK_SIZE])
@pytest.mark.parametrize("name", INSTRUCTION_SETS)
def test_instruction_set_is_exact_for_extreme_values(name, input_count):
    host_features = binding.get_host_cpu_features()
    if name != "portable" and not host_features.get(name):
        pytest.skip(f"this CPU lacks {name}")
    machine = binding.Target.from_default_triple().create_target_machine(
        features=host_features.flatten(), jit=True
    )
    engine = binding.create_mcjit_compiler(build_module(name, input_count), machine)
    engine.finalize_object()
    multiply = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3)(
        engine.get_function_address("multiply")
    )
    rng, zero_point = np.random.default_rng(0), INSTRUCTION_SETS[name].zero_point
    weights = rng.standard_normal((64, INPUT_SIZE))
    weights[:3] = (
        np.resize([1, 1], INPUT_SIZE),
        -np.ones(INPUT_SIZE),
        np.resize([1, -1], INPUT_SIZE),
    )
    tile = pack_int8_matrix(weights)[0]
    quantized = tile[FIRST_WEIGHT_ROW:].T.copy().view(np.int8).astype(int)
    tile.view(np.int32)[INITIAL_SUM_ROW] = -zero_point * quantized.sum(axis=1)
    out = np.empty((input_count, 64), np.float32)
    shape = input_count, INPUT_SIZE
    for inputs in np.full(shape, 127), np.full(shape, -127), rng.integers(-127, 128, shape):
        values = (inputs + zero_point).astype(np.uint8)
        multiply(tile.ctypes.data, values.ctypes.data, out.ctypes.data)
        assert np.array_equal(out, (inputs @ quantized.T).astype("f4") * tile[SCALE_ROW])


@pytest.mark.parametrize(
    ("triple", "cpu_name", "features", "expected_name", "instruction"),
    [
        (X86_TRIPLE, "znver4", "+avx2,+avx512bw,+avx512vnni", "avx512vnni", "vpdpbusd"),
        (X86_TRIPLE, "alderlake", "+avx2,-avx512vnni,+avxvnni", "avxvnni", "vpdpbusd"),
        (X86_TRIPLE, "skylake-avx512", "+avx2,+avx512bw", "avx512bw", "vpmaddubsw"),
        (X86_TRIPLE, "haswell", "", "avx2", "vpmaddubsw"),
        (X86_TRIPLE, "sandybridge", "", "portable", "pmullw"),
        (ARM_TRIPLE, "neoverse-n1", "+neon", "dotprod", "sdot"),
        (ARM_TRIPLE, "apple-m1", "", "dotprod", "sdot"),
        (ARM_TRIPLE, "cortex-a72", "+neon", "portable", "mul"),
    ],
)
def test_target_compiles_to_its_instruction(triple, cpu_name, features, expected_name, instruction):
    name = select_instruction_set(triple, cpu_name, features)
    assert name == expected_name
    machine = binding.Target.from_triple(triple).create_target_machine(cpu_name, features)
    assert instruction in machine.emit_assembly(build_module(name, ROW_BLOCK_SIZE))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates other x86 CPUs")
@pytest.mark.parametrize(("cpu_name", "features"), [("haswell", HASWELL_FEATURES), ("generic", "")])
def test_output_is_identical_on_other_cpus(cpu_name, features, cli):
    if features and not binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this CPU lacks avx2")
    arguments = ["parse", FIXTURES / "format1" / "text.txt", "--confidence"]
    arguments += ["--model", FIXTURES / "format1" / "transition.model"]
    environment = os.environ | {"NUMBA_CPU_NAME": cpu_name, "NUMBA_CPU_FEATURES": features}
    command = [sys.executable, "-m", "parser", *arguments]
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert b"Confidence=" in output
    assert output.decode() == cli(*arguments)[1]

"""Type aliases for NumPy arrays, by dtype."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type BoolArray = NDArray[np.bool_]
type UInt8Array = NDArray[np.uint8]
type UInt32Array = NDArray[np.uint32]
type UInt64Array = NDArray[np.uint64]
type Int8Array = NDArray[np.int8]
type Int16Array = NDArray[np.int16]
type Int32Array = NDArray[np.int32]
type Int64Array = NDArray[np.int64]
type IntArray = NDArray[np.integer]  # Indices, where any integer width is accepted.
type Float32Array = NDArray[np.float32]
type Float64Array = NDArray[np.float64]
type FloatArray = NDArray[np.floating]
type RecordArray = NDArray[np.void]  # A structured dtype.
type WeightArray = NDArray[Any]  # A tensor of a model file; `validate_weights` checks its dtype.

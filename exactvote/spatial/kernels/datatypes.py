"""The array types and the three-valued predicate results that all kernels share."""

import numpy as np
from numpy.typing import NDArray

type BoolArray = NDArray[np.bool_]
type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.int32]
type IntArray = NDArray[np.int64]

NO, YES, UNCERTAIN = 0, 1, 2

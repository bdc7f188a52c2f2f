"""A device that runs the GPU's kernels as loops on the CPU, with arrays as strict as CuPy's."""

import functools

import numba
import numpy as np

from graphdial.engine.cuda.device import Device


class StrictArray(np.lib.mixins.NDArrayOperatorsMixin):
    """Takes NumPy's functions, but neither mixes with NumPy's arrays nor turns into one."""

    def __init__(self, values):
        self.values = values

    @property
    def __cuda_array_interface__(self):
        return self.values.__array_interface__

    def __array__(self, *_, **__):
        raise TypeError("a device's array cannot be converted implicitly")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return _on_device(getattr(ufunc, method))(*inputs, **options)

    def __array_function__(self, function, types, arguments, options):
        return _on_device(function)(*arguments, **options)

    def __getattr__(self, name):
        if name in ("astype", "clip", "reshape", "view"):
            return _on_device(getattr(self.values, name))
        if name in ("T", "dtype", "itemsize", "shape"):
            return _wrapped(getattr(self.values, name))
        raise AttributeError(name)

    def __getitem__(self, index):
        return _wrapped(self.values[_unwrapped(index)])

    def __setitem__(self, index, values):
        self.values[_unwrapped(index)] = _unwrapped(values)

    def __len__(self):
        return len(self.values)

    def get(self):
        return self.values.copy()


class StrictModule:
    """Stands for CuPy. Fresh memory holds garbage, as it does there."""

    def asarray(self, values):
        return values if isinstance(values, StrictArray) else StrictArray(np.array(values))

    def empty(self, shape, dtype=float):
        return StrictArray(np.full(shape, 77, dtype))

    def __getattr__(self, name):
        return _on_device(getattr(np, name))


class PretendGpu(Device):
    def __init__(self):
        self.xp = StrictModule()

    def launch(self, work, threads, *arguments):
        _loop_over(work)(threads, _unwrapped(arguments))


@functools.cache
def _loop_over(work):
    @numba.njit
    def loop(threads, arguments):
        # Backwards, so that a kernel which counted on the order of its threads would fail.
        for thread in range(threads - 1, -1, -1):
            work(thread, *arguments)

    return loop


def _on_device(function):
    def call(*arguments, **options):
        options = {name: _unwrapped(value) for name, value in options.items()}
        return _wrapped(function(*_unwrapped(arguments), **options))

    return call


def _wrapped(value):
    return StrictArray(value) if isinstance(value, np.ndarray) else value


def _unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a host's array cannot meet a device's")
    if isinstance(value, list):
        return list(map(_unwrapped, value))
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(_unwrapped, value))
    return value.values if isinstance(value, StrictArray) else value

"""Just enough of libcgpu, through ctypes, to run a kernel on another library's arrays."""

import ctypes
from ctypes import byref, c_bool, c_char_p, c_float, c_int, c_size_t, c_uint32, c_uint64, c_void_p, py_object
from pathlib import Path
from typing import Any, Self

BACKEND_OF_DLPACK_DEVICE = {1: b"cpu", 2: b"cuda", 10: b"hip"}
ARG_BUFFER, ARG_BYTES = 1, 4
# By a capsule's name: the call that takes its tensor, and its name after that. A capsule keeps a pointer to its name,
# so the name must live on.
CAPSULES = {
    b"dltensor": ("gpu_buffer_from_dlpack", b"used_dltensor"),
    b"dltensor_versioned": ("gpu_buffer_from_dlpack_versioned", b"used_dltensor_versioned"),
}
DEFAULT_STREAM_OF_DLPACK_DEVICE = {1: None, 2: 1, 10: 0}  # As __dlpack__ numbers them.

capsule_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
rename_capsule = ctypes.PYFUNCTYPE(c_int, py_object, c_char_p)(("PyCapsule_SetName", ctypes.pythonapi))


class ContextDesc(ctypes.Structure):
    _fields_ = (
        ("device", c_void_p),
        ("backend", c_int),
        ("image", c_size_t * 2),
        ("limits", c_size_t * 3),
        ("cpu_warp_size", c_uint32),
        ("print", c_void_p * 2),
        ("sleep_while_waiting", c_bool),
    )


class LaunchConfig(ctypes.Structure):
    _fields_ = (("grid", c_uint32 * 3), ("block", c_uint32 * 3), ("shared_size", c_size_t), ("stream", c_void_p))


class Element(ctypes.Structure):
    _fields_ = (("type", c_int), ("size", c_size_t))


class Arg(ctypes.Structure):
    _fields_ = (("kind", c_int), ("element", Element), ("value", c_uint64))


def open_library(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.gpu_version.restype = library.gpu_error_message.restype = c_char_p
    library.gpu_driver_device_count.restype = library.gpu_buffer_length.restype = c_size_t
    library.gpu_launch_linear.restype = LaunchConfig
    return library


class Module:
    """A bundle, loaded on the device that holds `array`. Use it in a `with` statement."""

    def __init__(self, library: Path, bundle: Path, array: Any) -> None:
        self.library = open_library(library)
        self.context = self.open_context(*array.__dlpack_device__())
        self.module = self.make("gpu_module_load_file", self.context, bytes(bundle), None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.library.gpu_context_close(self.context)

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, name)(*arguments) != 0:
            raise RuntimeError(f"{name}: {self.library.gpu_error_message().decode()}")

    def make(self, name: str, *arguments: object) -> c_void_p:
        """Calls a function whose last parameter receives a handle."""
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def open_context(self, device_type: int, ordinal: int) -> c_void_p:
        backend = c_int()
        self.call("gpu_backend_from_name", BACKEND_OF_DLPACK_DEVICE[device_type], byref(backend))
        driver = self.make("gpu_driver_open", backend)
        try:
            count = self.library.gpu_driver_device_count(driver)
            devices = [self.make("gpu_driver_device", driver, c_size_t(i)) for i in range(count)]
            by_ordinal = {self.library.gpu_device_ordinal(device): device for device in devices}
            return self.make("gpu_context_open", byref(ContextDesc(by_ordinal[ordinal])))
        finally:
            self.library.gpu_driver_close(driver)

    def borrow(self, array: Any, native_stream: int) -> c_void_p:
        """A buffer over the array's own memory. The array's library orders its pending work before that stream's."""
        stream = native_stream or DEFAULT_STREAM_OF_DLPACK_DEVICE[array.__dlpack_device__()[0]]
        try:
            capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # The library is older than DLPack 1.0.
            capsule = array.__dlpack__(stream=stream)
        name = capsule_name(capsule)
        call, used_name = CAPSULES[name]
        buffer = self.make(call, self.context, c_void_p(capsule_pointer(capsule, name)))
        rename_capsule(capsule, used_name)  # The buffer owns the tensor now.
        return buffer

    def run(self, kernel: str, array: Any, number: float, native_stream: int = 0) -> None:
        """Runs `kernel(array, number)` with a thread for each element, after the stream's earlier work, and waits."""
        buffer, stream, scalar = self.borrow(array, native_stream), c_void_p(), c_float(number)
        try:
            if native_stream:
                stream = self.make("gpu_stream_adopt", self.context, c_void_p(native_stream))
            config = self.library.gpu_launch_linear(c_size_t(self.library.gpu_buffer_length(buffer)), 256)
            config.stream = stream
            args = (Arg * 2)(
                Arg(ARG_BUFFER, Element(), buffer.value),
                Arg(ARG_BYTES, Element(size=ctypes.sizeof(scalar)), ctypes.addressof(scalar)),
            )
            self.call("gpu_module_launch", self.module, kernel.encode(), config, args, c_size_t(len(args)))
            self.call("gpu_context_synchronize", self.context)
        finally:
            self.library.gpu_stream_destroy(stream)
            self.library.gpu_buffer_free(buffer)

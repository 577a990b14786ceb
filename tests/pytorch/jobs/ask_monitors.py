"""Prints, as one line of JSON, what nvidia-ml-py, gpustat, nvitop and nvidia-smi say of this node.

It needs the packages in tools/monitors-requirements.txt.
"""

import json
import subprocess
import sys

import pynvml as nvml


def describe(index):
    try:
        gpu = nvml.nvmlDeviceGetHandleByIndex(index)
    except nvml.NVMLError as error:
        return {"error": str(error)}
    memory = nvml.nvmlDeviceGetMemoryInfo(gpu, version=nvml.nvmlMemory_v2)
    uuid, bus_id = nvml.nvmlDeviceGetUUID(gpu), nvml.nvmlDeviceGetPciInfo(gpu).busId
    reasons = nvml.nvmlDeviceGetCurrentClocksEventReasons(gpu)
    found = [nvml.nvmlDeviceGetHandleByUUID(uuid), nvml.nvmlDeviceGetHandleByPciBusId(bus_id)]
    return {
        "name": nvml.nvmlDeviceGetName(gpu),
        "uuid": uuid,
        "bus_id": bus_id,
        "found_again": [nvml.nvmlDeviceGetIndex(each) for each in found],
        "memory": [memory.used, memory.free, memory.total],
        "busy_percent": nvml.nvmlDeviceGetUtilizationRates(gpu).gpu,
        "mhz": nvml.nvmlDeviceGetClockInfo(gpu, nvml.NVML_CLOCK_SM),
        "celsius": nvml.nvmlDeviceGetTemperatureV(gpu, nvml.NVML_TEMPERATURE_GPU),
        "is_throttled": bool(reasons & nvml.nvmlClocksEventReasonSwThermalSlowdown),
        "ecc": [
            nvml.nvmlDeviceGetTotalEccErrors(gpu, kind, nvml.NVML_VOLATILE_ECC)
            for kind in (
                nvml.NVML_MEMORY_ERROR_TYPE_CORRECTED,
                nvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED,
            )
        ],
        "processes": [
            [each.pid, each.usedGpuMemory]
            for each in nvml.nvmlDeviceGetComputeRunningProcesses(gpu)
        ],
    }


def printed_by(*command):
    """A complaint on standard error spoils the output, and so fails the test."""
    return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, timeout=50)


nvml.nvmlInit()
answers = {
    "driver": [nvml.nvmlSystemGetDriverVersion(), nvml.nvmlSystemGetCudaDriverVersion()],
    "gpus": [describe(index) for index in range(nvml.nvmlDeviceGetCount())],
    "gpustat": json.loads(printed_by(sys.executable, "-m", "gpustat", "--json"))["gpus"],
    "nvitop": printed_by(sys.executable, "-m", "nvitop", "--once", "--ascii"),
    "nvidia-smi": printed_by("nvidia-smi"),
    "gpu-summary": printed_by("gpu-summary"),
}
print(json.dumps(answers))

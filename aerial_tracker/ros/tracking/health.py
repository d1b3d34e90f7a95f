"""The tracker node's report on /diagnostics."""

import statistics
import time
import traceback
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from aerial_tracker.ros.messages import QUEUED
from aerial_tracker.ros.running import steady_timer

REPORT_SECONDS = 1.0
SILENCE_SECONDS = 2.5
COMPLAINT_SECONDS = 10.0
"""A fault that repeats with each frame is logged this often."""
DEVICE_FAULTS = (RuntimeError, MemoryError)
"""What torch and CuPy raise when a GPU fails or is full."""


class Health:
    """Counts frames, and reports once a second.

    While none come, `why_silent` gives the cause. While none are answered, for that or any other
    reason, `on_stall` is called with each report.
    """

    def __init__(
        self, node: Node, device: str, why_silent: Callable[[], str], on_stall: Callable[[], None]
    ) -> None:
        self._node, self._device = node, device
        self._why_silent, self._on_stall = why_silent, on_stall
        self._received = self._processed = self._bad = self._reported = 0
        self._times: list[tuple[float, float]] = []
        self._last_frame = self._last_answer = self._last_report = time.monotonic()
        self._fault = self._silence = self._failure = ""
        self._logged: dict[str, float] = {}
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", QUEUED)
        self._timer = steady_timer(node, REPORT_SECONDS, self._report)

    def close(self) -> None:
        """Stop reporting."""
        self._node.destroy_timer(self._timer)
        self._node.destroy_publisher(self._publisher)

    @property
    def is_stalled(self) -> bool:
        """Whether no frame has been answered for a while."""
        return time.monotonic() - self._last_answer > SILENCE_SECONDS

    def received(self) -> None:
        """Count a frame that came in."""
        self._received += 1
        self._last_frame = time.monotonic()

    def processed(self, arrival: float, tracking_seconds: float) -> None:
        """Count a frame whose result has just gone out, after so long inside the tracker."""
        self._processed += 1
        self._last_answer = time.monotonic()
        latency = self._last_answer - arrival
        self._times.append((latency, latency - tracking_seconds))

    def rejected(self, cause: str) -> None:
        """Count a frame that could not be used. Causes that differ only in numbers log as one."""
        self._bad += 1
        self._fault = fault = f"dropped a frame: {cause}"
        kind, now = "".join(filter(str.isalpha, cause)), time.monotonic()
        self._logged = {key: at for key, at in self._logged.items() if now - at < COMPLAINT_SECONDS}
        if kind not in self._logged:
            self._logged = self._logged | {kind: now}  # Both threads come here.
            self._node.get_logger().warning(fault)

    def failed(self, error: Exception) -> None:
        """Report an error that no input explains, until the tracker has `recovered`."""
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        self._failure = f"tracking failed on {self._device}: {cause}"
        trace = [] if isinstance(error, DEVICE_FAULTS) else traceback.format_exception(error)
        self._node.get_logger().error(
            "\n".join([self._failure, *trace]), throttle_duration_sec=COMPLAINT_SECONDS
        )

    def recovered(self) -> None:
        """Note that the tracker has just worked."""
        self._failure = ""

    def _report(self) -> None:
        now = time.monotonic()
        if self.is_stalled:
            self._on_stall()
        silence = self._why_silent() if now - self._last_frame > SILENCE_SECONDS else ""
        if silence and silence != self._silence:
            self._node.get_logger().warning(silence)
        self._silence = silence
        warning, self._fault = silence or self._fault, ""

        status = DiagnosticStatus(
            level=DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name().lstrip("/"),
            message="frames are flowing" if self._received else "waiting for the first frame",
            hardware_id=self._device,
            values=[KeyValue(key=key, value=value) for key, value in self._figures(now).items()],
        )
        if self._failure:
            status.level, status.message = DiagnosticStatus.ERROR, self._failure
        elif warning:
            status.level, status.message = DiagnosticStatus.WARN, warning
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)

    def _figures(self, now: float) -> dict[str, str]:
        """Rates and medians since the last report, and totals since activation."""
        elapsed, self._last_report = now - self._last_report, now
        arrivals, self._reported = self._received - self._reported, self._received
        times, self._times = self._times, []
        medians = [f"{1000 * statistics.median(part):.2f}" for part in zip(*times, strict=True)]
        latency, overhead = medians or ("", "")
        return {
            "device": self._device,
            "input rate (Hz)": f"{arrivals / elapsed:.1f}",
            "output rate (Hz)": f"{len(times) / elapsed:.1f}",
            "latency (ms)": latency,
            "latency outside the tracker (ms)": overhead,
            "dropped frames": str(max(self._received - self._processed, 0)),
            "bad frames": str(self._bad),
        }

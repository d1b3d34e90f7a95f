"""A slow link that loses packets, between two network namespaces that reach nothing else."""

import ctypes
import fcntl
import os
import random
import struct
import subprocess
import threading

CLONE_NEWNET = 0x4000_0000
TUNSETIFF, IFF_TUN_NO_PI = 0x4004_54CA, 0x1001
DEVICE = "radio"
MTU = 1500


class Radio:
    """Call `enter` before starting each side's processes. It needs `unshare --map-root-user`."""

    def __init__(self, kilobits: int, loss: float, queue_seconds: float) -> None:
        self._shaping = f"tbf rate {kilobits}kbit burst {2 * MTU} latency {queue_seconds}s"
        self._loss = loss
        self._ends: list[int] = []
        self.carried = 0
        """Bytes so far, in both directions."""

    def enter(self, address: str) -> None:
        """Move this thread, and all that it starts from now on, to a new end of the link."""
        if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), "run this under `unshare --map-root-user`")
        self._ends.append(end := os.open("/dev/net/tun", os.O_RDWR))
        fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH22x", DEVICE.encode(), IFF_TUN_NO_PI))
        for command in (
            "ip link set lo up",
            f"ip address add {address} dev {DEVICE}",
            f"ip link set {DEVICE} mtu {MTU} up",
            f"tc qdisc add dev {DEVICE} root {self._shaping}",
        ):
            subprocess.run(command.split(), check=True)
        if len(self._ends) == 2:
            for seed, ends in enumerate((self._ends, self._ends[::-1])):
                threading.Thread(target=self._relay, args=(*ends, seed), daemon=True).start()

    def _relay(self, source: int, sink: int, seed: int) -> None:
        chance = random.Random(seed)
        while packet := os.read(source, MTU):
            self.carried += len(packet)
            if chance.random() >= self._loss:
                os.write(sink, packet)

"""Portraits, and the gallery's verdicts on them."""

import numpy as np
import pytest
import torch

from aerial_tracker.network.passes import Maps
from aerial_tracker.tracking.backend import Backend
from aerial_tracker.tracking.gallery import OTHER_PLACES, OWN_PLACES, Gallery
from aerial_tracker.tracking.portraits import Portraits

AXES = np.eye(200, dtype=np.float32)
TARGET = AXES[0]


def like_target(cosine, axis):
    return cosine * TARGET + np.float32(np.sqrt(1 - cosine**2)) * AXES[axis]


def test_a_look_alike_passes_until_it_has_been_seen_beside_the_target():
    gallery, stranger, turned = Gallery(TARGET), like_target(0.85, 1), like_target(0.7, 2)
    assert gallery.judge(stranger) > gallery.judge(turned)
    gallery.add_other(stranger)
    assert gallery.judge(stranger) < gallery.judge(turned)
    assert gallery.judge(stranger) < 0.3


def test_an_exact_twin_does_not_spoil_the_targets_own_verdict():
    gallery = Gallery(TARGET)
    for axis in range(1, 30):
        gallery.add_other(like_target(0.99, axis))
    assert gallery.judge(TARGET) > 0.85


def test_a_full_gallery_keeps_the_first_view_and_the_latest_ones():
    gallery = Gallery(TARGET)
    for axis in range(1, 2 * OWN_PLACES):
        gallery.add_own(AXES[axis])
    for axis in range(100, 110 + OTHER_PLACES):
        gallery.add_other(like_target(0.3, axis))
    forgotten = gallery.judge(AXES[10])
    assert forgotten < 0.6
    for portrait in TARGET, AXES[2 * OWN_PLACES - 1]:
        assert gallery.judge(portrait) > 0.75


@pytest.mark.parametrize("box", [(40, 72, 32, 64), (88, 40, 48, 32)])
def test_a_portrait_follows_what_is_in_the_box_and_not_its_place_or_shape(box):
    generator = torch.Generator().manual_seed(0)
    top, bottom = torch.randn(2, 64, generator=generator)

    def maps(x, y, w, h):
        levels = torch.zeros(1, 32, 32, 64), torch.zeros(1, 16, 16, 48)
        for level, stride in zip(levels, (4, 8), strict=True):
            left, right, high, middle, low = (
                at // stride for at in (x - w // 2, x + w // 2, y - h // 2, y, y + h // 2)
            )
            level[0, high:middle, left : right + 1] = top[: level.shape[-1]]
            level[0, middle : low + 1, left : right + 1] = bottom[: level.shape[-1]]
        return Maps(levels[0], *[None] * 4, levels[1], None)

    first = 64, 64, 48, 48
    portraits = Portraits(Backend(""), maps(*first), count=2)
    portraits.start(maps(*first))
    known = portraits.of(maps(*first), torch.tensor(first))[0]
    same, beside = portraits.of(maps(*box), torch.tensor([box, (100, 110, 30, 30)]))
    assert float(same.norm()) == pytest.approx(1)
    assert known @ same > 0.95
    assert known @ beside < 0.2

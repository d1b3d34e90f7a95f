import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import CompressedImage, PointCloud2
from std_msgs.msg import Header

from aerial_tracker.ros import plane
from aerial_tracker.ros.names import VIEW_FRAME
from aerial_tracker.ros.tracking.preview import Preview
from aerial_tracker.settings.nodes import NodeSettings
from support.rig import TRACKER, header_of, scene


def test_clicks_become_source_pixels_with_the_stamp_on_show(graph):
    graph.start("viewer_node")
    clouds = graph.collect(PointCloud2, "/aerial_tracker_viewer/plane")
    selections = graph.collect(PointStamped, f"{TRACKER}/select_point")
    rviz = graph.publisher(PointStamped, "/clicked_point")
    rqt = graph.publisher(Point, f"{TRACKER}/preview/compressed_mouse_left")
    preview = Preview(graph.node, TRACKER)
    picture = np.zeros((1080, 1920, 3), np.uint8)
    picture[800:880, 400:480, 2] = 255
    graph.wait_for(
        lambda: clouds, lambda: preview.publish(picture, header_of(7), None, NodeSettings())
    )

    points = np.frombuffer(clouds[0].data, np.float32).reshape(-1, 4)
    blue, _, red, _ = points[:, 3:].copy().view(np.uint8).T
    x, y = points[(red > 128) & (blue < 128), :2].mean(0).tolist()
    assert max(x, y) < 0

    for frame, point, cause in [
        ("map", Point(x=x, y=y), "Fixed Frame must be"),
        (VIEW_FRAME, Point(x=9.0), "outside the image"),
    ]:
        click = PointStamped(header=Header(frame_id=frame), point=point)
        graph.wait_for(lambda cause=cause: cause in graph.log, lambda c=click: rviz.publish(c))
    assert not selections

    click = PointStamped(header=Header(frame_id=VIEW_FRAME), point=Point(x=x, y=y))
    graph.wait_for(lambda: selections, lambda: rviz.publish(click))
    assert (selections[0].point.x, selections[0].point.y) == pytest.approx((440, 840), abs=4)
    assert selections[0].header == header_of(7)
    graph.wait_for(
        lambda: selections[-1].point.x > 900, lambda: rqt.publish(Point(x=320.0, y=90.0))
    )
    assert (selections[-1].point.x, selections[-1].point.y) == pytest.approx((961.5, 271.5))


def test_the_preview_keeps_within_its_share_of_the_link(graph):
    previews = graph.collect(CompressedImage, f"{TRACKER}/preview/compressed")
    preview, picture = Preview(graph.node, TRACKER), scene().render(0)
    settings, start = NodeSettings(preview_kilobits=400), time.monotonic()
    graph.wait_for(
        lambda: len(previews) > 5, lambda: preview.publish(picture, Header(), None, settings), 0
    )
    sent = sum(8 * len(one.data) for one in previews[:-1])
    assert sent <= 400_000 * (time.monotonic() - start + 0.05)


def test_the_rviz_view_matches_the_plane():
    view = yaml.safe_load((Path(__file__).parents[2] / "config" / "track.rviz").read_text())
    manager = view["Visualization Manager"]
    assert manager["Global Options"]["Fixed Frame"] == VIEW_FRAME
    assert manager["Displays"][0]["Size (m)"] == plane.PITCH


@pytest.mark.parametrize("node", ["viewer", "camera_node"])
def test_the_light_nodes_load_no_torch(node):
    code = f"import sys, aerial_tracker.ros.{node}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

"""Box and attribute files, as people and their programs save them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aerial_tracker import InputError
from aerial_tracker.evaluation import box_files
from support.properties import SEEDED, boxes

BOXES = [[1, 2, 30, 40], [np.nan] * 4, [5.5, 6, 7, 8]]
CLEAN = "1,2,30,40\nNaN,NaN,NaN,NaN\n5.5,6,7,8\n"


def saved(folder, content):
    path = folder / "groundtruth.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n \n"),
        CLEAN + "\n\n,,,\n",
        *(CLEAN.replace(",", mark) for mark in ("\t", " ", "   ", ", ", ";")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n")),
        "\ufeff" + CLEAN,
        "\ufeffx,y,w,h\r\n" + CLEAN,
        "Flight 7\n\n# x y w h\n" + CLEAN,
        CLEAN.replace("NaN", "0"),
        CLEAN.replace("NaN", "-1"),
        CLEAN.replace("NaN", ""),
        CLEAN.replace("5.5", '"5.5"'),
        "1\t2\t30\t40\n\t\t\t\n5.5\t6\t7\t8\n",
        "frame,Height,Width,X,Y\n0,40,30,1,2\n1,,,,\n2,8,7,5.5,6\n",
        "h (px),w (px),x [px],y [px]\n40,30,1,2\n,,,\n8,7,5.5,6\n",
        "h,w,x,y\npx,px,px,px\n40,30,1,2\n,,,\n8,7,5.5,6\n",
        ",1,2,,30,40\n,,,,,\n,5.5,6,,7,8\n",
        "16,2,31,22,16,42,1,22\nnan,nan,nan,nan\n5.5,6,12.5,6,5.5,14,12.5,14\n",
        "n,x1,y1,x2,y2,x3,y3,x4,y4\n0,1,2,31,2,31,42,1,42\n1,,,,,,,,\n2,9,6,12.5,10,9,14,5.5,10\n",
    ],
)
def test_every_form_reads_the_same(tmp_path, text):
    np.testing.assert_array_equal(box_files.read_boxes(saved(tmp_path, text)), BOXES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no boxes"),
        ("1,2,3,4\n1,2,3\n", "line 2: expected the four numbers"),
        ("1,2,3,4,5,6\n", "line 1: expected the four numbers"),
        ("684,8,273,116,1,4,0,0\n", "eight numbers must be a box's corners"),
        ("x,y,w,h\n1,215,343,49,31\n", "line 2: it has more cells than the header"),
        ("1,5;2,5;3;4\n", "a point for decimals"),
        ("l,2,3,4\n1,2,3,4\n", "line 1"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "two corners"),
        ("cx,cy,w,h\n1,2,3,4\n", "a centre"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        box_files.read_boxes(saved(tmp_path, content))


@SEEDED
@given(
    rows=st.lists(boxes | st.none(), max_size=5),
    last=boxes,
    order=st.permutations(range(4)),
    mark=st.sampled_from([",", ";", "\t", " ", ", "]),
    end=st.sampled_from(["\n", "\r\n"]),
    absent=st.sampled_from(["NaN", "0", "-1", ""]),
)
def test_named_columns_read_back_in_any_order(tmp_path, rows, last, order, mark, end, absent):
    absent = "nan" if (mark, absent) == (" ", "") else absent
    table = ["xywh", *(row or [absent] * 4 for row in [*rows, last])]
    text = end.join(mark.join(str(row[column]) for column in order) for row in table)
    expected = [row or box_files.NO_BOX for row in [*rows, last]]
    np.testing.assert_allclose(box_files.read_boxes(saved(tmp_path, text)), expected, atol=1e-6)


@SEEDED
@given(box=boxes, angle=st.floats(0, 7), order=st.permutations(range(4)))
def test_a_turned_box_reads_as_the_upright_one_around_it(tmp_path, box, angle, order):
    cos, sin = np.cos(angle), np.sin(angle)
    offsets = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])[order] * (box.w / 2, box.h / 2)
    corners = box.centre + offsets @ [[cos, sin], [-sin, cos]]
    [read] = box_files.read_boxes(saved(tmp_path, ",".join(map(str, corners.ravel().tolist()))))
    w, h = np.abs([[cos, sin], [sin, cos]]) @ (box.w, box.h)
    np.testing.assert_allclose(read, box.from_centre(*box.centre, w, h), atol=1e-5)


@SEEDED
@given(st.lists(st.sampled_from([*'1,;\t \n"#xywh(', "2.5,", "1,2,3,4", "nan", "inf", "-1"])))
def test_any_text_gives_sound_boxes_or_a_refusal(tmp_path, pieces):
    try:
        read = box_files.read_boxes(saved(tmp_path, "".join(pieces)))
    except InputError:
        return
    present = read[~np.isnan(read).all(axis=1)]
    assert np.isfinite(present).all()
    assert (present[:, 2:] > 0).all()


def test_the_origin_is_taken_off_and_put_back(tmp_path):
    boxes = box_files.read_boxes(saved(tmp_path, CLEAN), origin=1)
    assert boxes[0].tolist() == [0, 1, 30, 40]
    box_files.write_boxes(tmp_path / "out.txt", boxes, origin=1)
    np.testing.assert_array_equal(box_files.read_boxes(tmp_path / "out.txt"), BOXES)


def test_attributes_are_read_from_names_and_from_flags(tmp_path):
    names = saved(tmp_path, "\ufeffFast Motion\r\n\r\nocclusion, fast motion\r\n")
    assert box_files.read_attribute_names(names) == ("fast motion", "occlusion")
    flags = saved(tmp_path, "1,0,1\r\n")
    assert box_files.read_attribute_flags(flags, ("a", "b", "c")) == ("a", "c")
    with pytest.raises(InputError, match="2 attribute flags"):
        box_files.read_attribute_flags(flags, ("a", "b"))

"""Tiny COCO-format sets of coloured patches on noise."""

import json
import zipfile

import cv2
import numpy as np

from aerial_tracker.training.inputs import read_collections

WIDTH, HEIGHT = 128, 96
BOXES = [10, 20, 30, 24], [70, 40, 24, 40]


def picture(number):
    rng = np.random.default_rng(number)
    image = rng.integers(0, 60, (HEIGHT, WIDTH, 3), np.uint8)
    for x, y, w, h in BOXES:
        patch = rng.integers(100, 256, (2, 2, 3), np.uint8)
        image[y : y + h, x : x + w] = cv2.resize(patch, (w, h), interpolation=cv2.INTER_NEAREST)
    return image


def document(count=3):
    images = [
        {"id": number, "file_name": f"{number}.png", "width": WIDTH, "height": HEIGHT}
        for number in range(count)
    ]
    annotations = [
        {"id": 2 * number + row, "image_id": number, "category_id": 1, "bbox": list(box)}
        for number in range(count)
        for row, box in enumerate(BOXES)
    ]
    return {"images": images, "annotations": annotations}


def write_set(folder, content=None, labels="annotations.json", images="images"):
    content = content or document()
    (folder / labels).parent.mkdir(parents=True, exist_ok=True)
    (folder / labels).write_text(json.dumps(content))
    (folder / images).mkdir(parents=True, exist_ok=True)
    for number in range(len(content["images"])):
        cv2.imwrite(str(folder / images / f"{number}.png"), picture(number))
    return folder


def zipped(folder):
    with zipfile.ZipFile(path := folder.with_suffix(".zip"), "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder.parent))
    return path


def ignore_progress(stage, done, total):
    pass


def read(*paths, budget=1e9):
    return read_collections(paths, budget, ignore_progress)

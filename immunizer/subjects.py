"""Finds a photo's subject: a detector says where it is, and a segmenter traces it."""

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from auditkit.core.models import load_detector, load_segmenter
from auditkit.transforms.removal import SUBJECT_SHARE, Box, centre

DETECTOR, SEGMENTER = "facebook/detr-resnet-50", "facebook/sam2.1-hiera-tiny"
CONFIDENT = 0.8


class Subjects:
    def __init__(self, device: str) -> None:
        self._device = device
        self._detector, self._segmenter = load_detector(DETECTOR, device), load_segmenter(SEGMENTER, device)

    @torch.inference_mode()
    def mask(self, image: Image.Image) -> NDArray[np.bool_]:
        model, processor = self._segmenter
        inputs = processor(images=image, input_boxes=[[list(self._box(image))]], return_tensors="pt").to(self._device)
        masks = model(**inputs, multimask_output=False).pred_masks.cpu()
        return processor.post_process_masks(masks, inputs["original_sizes"])[0][0, 0].numpy()

    def _box(self, image: Image.Image) -> Box:
        """The largest person, or else the largest object, or else the middle."""
        model, processor = self._detector
        outputs = model(**processor(images=image, return_tensors="pt").to(self._device))
        (found,) = processor.post_process_object_detection(outputs, CONFIDENT, [image.size[::-1]])
        ranked = [
            (model.config.id2label[label] == "person", (right - left) * (bottom - top), (left, top, right, bottom))
            for label, (left, top, right, bottom) in zip(found["labels"].tolist(), found["boxes"].tolist(), strict=True)
        ]
        return max(ranked)[2] if ranked else centre(image, SUBJECT_SHARE)

"""A click network that selects by colour, so that tests know what it must give."""

import cv2
import numpy as np


class ByColour:
    encoded = 0

    def encode(self, rgb):
        self.encoded += 1
        small = cv2.resize(rgb, (128, 128), interpolation=cv2.INTER_NEAREST_EXACT).astype(int)
        return small, np.full((128, 128), -6, np.float32)

    def correct(self, features, prior, box, clicks):
        x, y, sign = clicks[0]
        if sign:
            colour = features[int((y + 1) * 64), int((x + 1) * 64)]
        else:
            colour, sign = np.median(features[box > 0], axis=0), 1
        alike = np.abs(features - colour).max(axis=2) < 30
        return np.where(alike, 6 * sign, prior).astype(np.float32)

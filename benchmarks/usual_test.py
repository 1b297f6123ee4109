"""The field's usual test script: CONFIG CHECKPOINT IMAGES OUT [MASKS].

Such a script needs no MM library, so the seconds that their import takes go to OUT.unneeded.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
import timm  # noqa: F401 (such a script does need this)
import torch
from PIL import Image
from torch.nn import functional as F
from torchvision.transforms.functional import resize, to_tensor

if __name__ == "__main__":
    start = time.perf_counter()
    from .plain import Plain

    Path(f"{sys.argv[4]}.unneeded").write_text(str(time.perf_counter() - start))
    model = Plain(*sys.argv[1:3]).eval()
    images, out, *masks = map(Path, sys.argv[3:])
    out.mkdir(exist_ok=True)
    for path in sorted(images.iterdir()):
        image = Image.open(path).convert("RGB")
        with torch.no_grad():
            logits = model(to_tensor(resize(image, model.size))[None])
        p = F.interpolate(logits, image.size[::-1], mode="bilinear").sigmoid()[0, 0].numpy()
        cv2.imwrite(str(out / f"{path.stem}.png"), (p * 255).astype(np.uint8))
    if masks:
        import py_sod_metrics as sod

        measures = [sod.Smeasure(), sod.Emeasure(), sod.WeightedFmeasure(), sod.MAE()]
        for path in sorted(out.iterdir()):
            pred, mask = (cv2.imread(str(f), 0) for f in (path, masks[0] / path.name))
            for measure in measures:
                measure.step(cv2.resize(pred, mask.shape[::-1]), mask)
        print([measure.get_results() for measure in measures])
